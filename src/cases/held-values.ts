import type { Control, Row } from '../control/control.ts';
import { prepared } from '../control/prepared.ts';
import { Blocked } from '../erasure/blocked.ts';
import { capture, knowledgeOf } from '../erasure/capture.ts';
import { halves } from '../erasure/replay/erased.ts';
import type { Captured, Site } from '../erasure/run.ts';
import { connectionTo, inSession, type Session } from '../erasure/session.ts';
import { standingsOf } from '../erasure/subject.ts';
import { defaultStore } from '../inventory/declared.ts';
import type { Inventory } from '../inventory/format.ts';
import { inventoryById } from './inventories.ts';
import { casesOf, isWitness } from './subjects.ts';

interface Held extends Pick<Row<'Hold'>, 'id' | 'subjectDigest' | 'witnessDigest'> {
  readonly values: readonly Captured[];
}

export function distinct(values: readonly Captured[]): Captured[] {
  return [...new Map(values.map((each) => [`${each.identifier} ${each.value}`, each])).values()];
}

/** A hold's values only grow, until it is lifted. */
export async function widenHold({ call, keys, models }: Control, id: string, more: readonly Captured[]): Promise<void> {
  for (;;) {
    const seen = (await models.Hold.select('sealedValues').first({ id }))?.sealedValues;
    if (!seen) return;
    const known = keys.open<Captured[]>(seen);
    const all = distinct([...known, ...more]);
    if (all.length === known.length) return;
    if (await call<boolean>('widen_hold', { hold: id, seen, sealedValues: keys.seal(all) })) return;
  }
}

const sourcesOf = ({ identifiers = {} }: Inventory): { name: string; source: string }[] =>
  Object.entries(identifiers).map(([name, { store = defaultStore, table, column, sql }]) => ({
    name,
    source: JSON.stringify([store, table, column, sql]),
  }));

/** An erasure may have taken the rows that a renamed identifier reads, so its values are carried over by their source. */
async function followRenames(control: Control, inventory: Inventory, holds: readonly Held[]): Promise<Held[]> {
  const isStray = ({ identifier }: Captured): boolean =>
    identifier !== 'subject' && !inventory.identifiers?.[identifier];
  if (!holds.some(({ values }) => values.some(isStray))) return [...holds];
  const frozen = await control.models.Inventory.select('id')
    .where((row) => row.version.isNotNull())
    .all();
  const others = await Array.fromAsync(frozen, ({ id }) => inventoryById(control, id));
  const today = Map.groupBy(sourcesOf(inventory), ({ source }) => source);
  const names = new Map<string, Set<string>>();
  for (const { name, source } of others.flatMap(sourcesOf))
    for (const same of today.get(source) ?? []) names.getOrInsert(name, new Set()).add(same.name);
  return Array.fromAsync(holds, async (hold) => {
    const renamed = hold.values
      .filter(isStray)
      .flatMap((value) => Array.from(names.get(value.identifier) ?? [], (identifier) => ({ ...value, identifier })));
    const values = distinct([...hold.values, ...renamed]);
    if (values.length > hold.values.length) await widenHold(control, hold.id, values);
    return { ...hold, values };
  });
}

const keysIn = (values: readonly Captured[]): string[] =>
  values.flatMap(({ identifier, value }) => (identifier === 'subject' ? [value] : []));

async function freshFor(session: Session, values: readonly Captured[], keys: string[]): Promise<readonly Captured[]> {
  return (await capture(session, knowledgeOf(values, [], keys), { testsSharing: false })).fresh;
}

/** None once an erasure has freed the key, and someone else has taken it. */
async function ownKeys(control: Control, session: Session, hold: Held): Promise<string[]> {
  const keys = keysIn(hold.values);
  const [{ witnessDigest, witnessColumns } = {}] = await casesOf(control, hold);
  if (!witnessDigest || !witnessColumns) return keys;
  const [standing] = await standingsOf(session, [
    {
      subjectKey: keys[0]!,
      isWitness: (witness) => isWitness(control.keys, witnessDigest, witness),
      witnessColumns: JSON.parse(witnessColumns) as string[],
      wasVerified: false,
      rulings: [],
    },
  ]);
  return standing === 'reused' ? [] : keys;
}

/** One capture for many shows that nothing is new, as is usual. It does not say whose a new value is, so halving does. */
async function captureFor(control: Control, session: Session, holds: readonly Held[]): Promise<void> {
  const values = holds.flatMap((hold) => hold.values);
  const mayPool = holds.length === 1 || !session.plan.model.identifiers.some(({ where }) => where?.identifiers.length);
  const isCurrent = (): Promise<boolean> =>
    freshFor(session, values, keysIn(values)).then(
      (fresh) => fresh.length === 0,
      (error: unknown) => {
        // Together they may have more values than one subject is allowed.
        if (error instanceof Blocked) return false;
        throw error;
      },
    );
  if (mayPool && (await isCurrent())) return;
  if (holds.length > 1) for (const half of halves(holds)) await captureFor(control, session, half);
  else
    await widenHold(control, holds[0]!.id, await freshFor(session, values, await ownKeys(control, session, holds[0]!)));
}

const inForce = prepared(({ prisma, models }) =>
  prisma.prepare({}, () =>
    models.Hold.select('id', 'subjectDigest', 'witnessDigest', 'sealedValues').where({ liftedAt: null }).prepared.all(),
  ),
);

/** Captures again for everyone on hold, as this inventory sees them. It comes before any work that destroys. */
export async function refreshHolds(control: Control, site: Site): Promise<void> {
  const rows = await inForce(control, {});
  if (rows.length === 0) return;
  const stored = rows.map((row) => ({ ...row, values: control.keys.open<Captured[]>(row.sealedValues!) }));
  const holds = await followRenames(control, site.inventory, stored);
  await inSession(site, (session) => {
    // A store that is down may know of a value that protects rows in another.
    for (const { store = defaultStore } of Object.values(site.inventory.identifiers ?? {}))
      connectionTo(session, store);
    return captureFor(control, session, holds);
  });
}
