import type { Identifier } from '../../inventory/model.ts';
import { capture, knowledgeOf, type Knowledge } from '../capture.ts';
import type { Captured } from '../run.ts';
import { valuesOf, type Values } from '../statements/frame.ts';
import { halves, type Context, type Group } from './erased.ts';

type Pair = Pick<Captured, 'identifier' | 'value'>;

const nameOf = ({ identifier, value }: Pair): string => `${identifier} ${value}`;

const pairsOf = (values: Values): Pair[] =>
  [...values].flatMap(([identifier, all]) => all.map((value) => ({ identifier, value })));

function among(pairs: readonly Pair[]): (pair: Pair) => boolean {
  const names = new Set(pairs.map(nameOf));
  return (pair) => names.has(nameOf(pair));
}

/** What the group's cases have stored. An address or a handle from before the replay counts only if `addresses` do. */
export function recallGroup({ added }: Context, group: Group, addresses: boolean): Knowledge {
  const stored = group.flatMap((erased) => [
    ...erased.values.filter(({ kind }) => addresses || kind === 'id'),
    ...(added.get(erased) ?? []),
  ]);
  return knowledgeOf(
    stored,
    group[0]!.rulings,
    group.map(({ subjectKey }) => subjectKey),
  );
}

/** Sets these values aside. */
export function without({ values, setAside }: Knowledge, unwanted: readonly Pair[]): Knowledge {
  const isUnwanted = among(unwanted);
  const { kept = [], aside = [] } = Object.groupBy(pairsOf(values), (pair) => (isUnwanted(pair) ? 'aside' : 'kept'));
  return { values: valuesOf(kept), setAside: valuesOf([...pairsOf(setAside), ...aside]) };
}

const takenBy =
  ({ all }: Context) =>
  ({ kind }: Identifier): boolean =>
    !all || kind === 'id';

/** A capture for many does not say whose a new value is. Capturing for each half in turn does, and changes nothing. */
async function storeWithOwner(
  context: Context,
  group: Group,
  fresh: readonly Captured[],
  setAside: Values,
): Promise<void> {
  if (fresh.length === 0) return;
  if (group.length === 1) {
    await group[0]!.memory.addValues(fresh);
    context.added.getOrInsert(group[0]!, []).push(...fresh);
    return;
  }
  const isFresh = among(fresh);
  for (const half of halves(group)) {
    const { values } = without(recallGroup(context, half, true), pairsOf(setAside));
    const found = await capture(
      context.session,
      { values, setAside },
      { takes: takenBy(context), testsSharing: false },
    );
    await storeWithOwner(context, half, found.fresh.filter(isFresh), setAside);
  }
}

/** Stores what is new before anything is done with it. A value that another account holds now is set aside, and blocks nothing. */
export async function captureAnew(context: Context, group: Group, known: Knowledge): Promise<Knowledge> {
  const { session, all } = context;
  const found = await capture(session, known, { rulings: group[0]!.rulings, takes: takenBy(context) });
  const isShared = among(found.shared);
  const fresh = found.fresh.filter((value) => !isShared(value));
  await storeWithOwner(context, group, fresh, found.setAside);
  if (!all) return { values: found.values, setAside: found.setAside };
  // The rows that hold addresses may go, although nothing is erased by those addresses.
  const addresses = await capture(session, found, { takes: ({ kind }) => kind !== 'id', testsSharing: false });
  return { values: found.values, setAside: valuesOf([...pairsOf(found.setAside), ...addresses.fresh]) };
}
