import { digestOf } from '../inventory/checksum.ts';
import { parentColumnOf, scopeRules, type Declared } from '../inventory/declared.ts';
import type { RuleEntry } from '../inventory/format.ts';
import { identifiersOf, sourceColumnsOf, type Identifier, type Rule } from '../inventory/model.ts';
import { overlap, type Table } from '../stores/postgres/catalog.ts';
import type { Blocker } from './blocked.ts';
import { tableOf, type Footprint, type Past } from './past.ts';
import { findingColumns, parentColumnsOf } from './plan/operations.ts';
import { hasForeignKey } from './plan/plan.ts';
import type { Session } from './session.ts';
import type { Values } from './statements/frame.ts';

/** Something that a newer inventory asks for, and that an earlier execution has put out of reach. */
export interface Loss {
  /** What staff exclude, to let the case go on. */
  readonly name: string;
  readonly cause: string;
}

/** The earlier rules that deleted rows of the table, or rewrote any of these columns. */
function disturbers(session: Session, { touched }: Footprint, table: Table, columns: readonly string[]): Declared[] {
  return touched.filter((rule) => {
    const { action, set = {}, match = {} } = rule.entry;
    const other = tableOf(session, rule);
    const rewritten = [...Object.keys(set), ...Object.keys(action === 'unlink' ? match : {})];
    const disturbs = action === 'delete' || rewritten.some((column) => columns.includes(column.split('.')[0]!));
    return other && overlap(other, table) && disturbs;
  });
}

const isDisturbed = (session: Session, footprint: Footprint, source: Identifier): boolean =>
  disturbers(session, footprint, source.table, [...findingColumns(source), ...sourceColumnsOf(source)]).length > 0;

function lostIdentifiers(session: Session, footprint: Footprint): Loss[] {
  const { model, rules } = session.plan;
  const lost = new Set<string>();
  for (const source of model.identifiers) {
    const [then, now] = [footprint, session].map(({ inventory }) =>
      digestOf(inventory.identifiers?.[source.name] ?? {}),
    );
    const isLost =
      then !== now && (isDisturbed(session, footprint, source) || identifiersOf(source).some((name) => lost.has(name)));
    if (isLost) lost.add(source.name);
  }
  return [...lost.intersection(new Set(rules.flatMap(identifiersOf)))].map((name) => ({
    name,
    cause: `${name} was erased before the inventory asked for it, so its rules cannot find their rows.`,
  }));
}

function lostParents(session: Session, footprint: Footprint): Loss[] {
  const { model, rules } = session.plan;
  const wasReached = (rule: Rule): boolean =>
    scopeRules(footprint.inventory).some(
      (old) =>
        tableOf(session, old) === rule.table &&
        old.parent?.table === rule.parent?.table.label &&
        Object.values(old.entry.match ?? {}).some((source) =>
          parentColumnsOf(rule).includes(parentColumnOf(source) ?? ''),
        ),
    );
  return rules.flatMap((rule) => {
    const { parent } = rule;
    if (!parent || wasReached(rule) || (parent.action === 'delete' && hasForeignKey(model, rule))) return [];
    const columns = [...findingColumns(parent), ...parentColumnsOf(rule)];
    if (disturbers(session, footprint, parent.table, columns).length === 0) return [];
    const name = `${parent.table.label}.${parentColumnsOf(rule).join('+')}`;
    return { name, cause: `${name} was erased before the inventory asked for its rows in ${rule.table.label}.` };
  });
}

/** What the entry does to a row that none of the older ones did. */
function extrasOf({ action, set = {}, objects = [] }: RuleEntry, older: readonly RuleEntry[]): string[] {
  const purged = new Set(older.flatMap((entry) => entry.objects ?? []).map(digestOf));
  const bytes = objects.some((object) => !purged.has(digestOf(object))) ? ['objects'] : [];
  if (older.every((entry) => entry.action === 'delete')) return bytes;
  if (action === 'delete') return [...bytes, 'rows'];
  const wasSet = (column: string): boolean =>
    older.some((entry) => Object.hasOwn({ ...entry.set, ...(entry.action === 'unlink' && entry.match) }, column));
  return [...bytes, ...Object.keys(set).filter((column) => !wasSet(column))];
}

/** Rows that were unlinked or deleted under a rule that asked for less than today's. */
function lostRows(session: Session, footprint: Footprint): Loss[] {
  const known = new Set(scopeRules(footprint.inventory).map(({ id }) => id));
  return session.plan.rules.flatMap((rule) => {
    if (known.has(rule.id) || rule.action === 'block' || rule.action === 'refresh') return [];
    const older = disturbers(session, footprint, rule.table, findingColumns(rule));
    if (older.length === 0) return [];
    // Rules on the same rows were applied together, whichever of them took the match away.
    const same = footprint.touched.filter(({ selectionId }) => selectionId === rule.selectionId);
    const alike = same.some(({ entry }) => entry.action === rule.action)
      ? same.filter(({ entry }) => (entry.action === 'delete') === (rule.action === 'delete'))
      : older;
    return extrasOf(
      rule.entry,
      alike.map(({ entry }) => entry),
    ).map((extra) => ({
      name: `${rule.table.label} (${extra})`,
      cause: `Rows of ${rule.table.label} were erased before the inventory asked for more (${extra}), and cannot be found again.`,
    }));
  });
}

/** After a verification an address is evidence of nothing, so a rule that is new since then has none to match. */
function lostAddresses(session: Session, footprint: Footprint, values: Values): Loss[] {
  if (!footprint.isVerified) return [];
  const { model, rules } = session.plan;
  const known = new Set(scopeRules(footprint.inventory).map(({ selectionId }) => selectionId));
  const gone = model.identifiers.filter(
    (source) => source.kind !== 'id' && !values.get(source.name)?.length && isDisturbed(session, footprint, source),
  );
  return rules
    .filter(({ selectionId, action }) => !known.has(selectionId) && action !== 'block' && action !== 'retain')
    .flatMap((rule) =>
      gone
        .filter(({ name }) => identifiersOf(rule).includes(name) && footprint.inventory.identifiers?.[name])
        .map(({ name }) => ({
          name: `${rule.table.label} (${name})`,
          cause: `The rule for ${rule.table.label} came after the erasure was verified, and ${name} may have passed to someone else since.`,
        })),
    );
}

/** Without these, a newer inventory's rule would find no row, and be reported clean. */
export function lossesOf(session: Session, { earlier, rulings }: Past, values: Values): Loss[] {
  const waived = new Set(rulings.flatMap((ruling) => (ruling.kind === 'identifier' ? [ruling.identifier] : [])));
  const losses = earlier.flatMap((footprint) =>
    [lostIdentifiers, lostParents, lostRows, lostAddresses].flatMap((find) => find(session, footprint, values)),
  );
  return [...new Map(losses.map((loss) => [loss.name, loss])).values()].filter(({ name }) => !waived.has(name));
}

export const lossBlocker = ({ name, cause }: Loss): Blocker => ({
  code: 'identifier_unavailable',
  message: `${cause} Deal with those rows by hand, and have two people exclude it.`,
  concerns: [{ kind: 'identifier', identifier: name }],
});
