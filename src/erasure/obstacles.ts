import { parentColumnOf, scopeRules, type Declared } from '../inventory/declared.ts';
import type { Inventory } from '../inventory/format.ts';
import {
  identifiersOf,
  lineage,
  readsOtherRows,
  sourceColumnsOf,
  type Identifier,
  type Rule,
} from '../inventory/model.ts';
import { overlap, type Table } from '../stores/postgres/catalog.ts';
import type { Blocker } from './blocked.ts';
import { readableIdentifiers, sharingBlockers, type Capture } from './capture.ts';
import { outageBlocker } from './failures.ts';
import { findingColumns, parentColumnsOf, revokes } from './plan/operations.ts';
import { hasForeignKey, lacksChild, withPredecessors, type Unit } from './plan/plan.ts';
import type { Run } from './run.ts';
import type { Session } from './session.ts';
import type { Frame } from './statements/frame.ts';
import { matched } from './statements/matching.ts';
import { drift, harmsOf } from './survey.ts';
import { countRows } from './work/probe.ts';

const harmedTables = (session: Session): string[] => harmsOf(session).flatMap(({ tables = [] }) => tables);

function readableBlockRules(session: Session): Rule[] {
  const harmed = harmedTables(session);
  return session.plan.rules.filter(
    (rule) => rule.action === 'block' && !lineage(rule).some(({ table }) => harmed.includes(table.label)),
  );
}

/** A `block` rule that cannot be read might forbid even a revocation. */
function readsEveryBlockRule(session: Session): boolean {
  const readable = new Set(readableBlockRules(session).map(({ id }) => id));
  return scopeRules(session.inventory).every(
    ({ id, entry }) => entry.action !== 'block' || entry.optional || readable.has(id),
  );
}

/** Once rows have changed, a `where` that reads other rows may give an answer that the erasure itself made. */
export async function preconditions(session: Session, frame: Frame, hasWritten: boolean): Promise<Blocker[]> {
  const rules = readableBlockRules(session).filter(({ where }) => !(hasWritten && readsOtherRows(where)));
  const counts = await countRows(
    session,
    rules.map((rule) => ({ ...rule, condition: matched(rule, frame) })),
    1,
  );
  const failing = rules.filter((_, at) => counts[at]! > 0);
  return failing.map(({ table, entry }) => ({ code: 'precondition', message: `${entry.basis} (${table.label})` }));
}

/** Whether an earlier inventory's rules deleted rows of the table, or rewrote these columns. */
function wasDisturbed(
  session: Session,
  earlier: readonly Declared[],
  table: Table,
  columns: readonly string[],
): boolean {
  return earlier.some(({ store, table: name, entry }) => {
    const other = session.plan.model.catalogs.get(store)?.byName.get(name);
    const rewritten = [
      ...Object.keys(entry.set ?? {}),
      ...Object.keys(entry.action === 'unlink' ? (entry.match ?? {}) : {}),
    ];
    return (
      other &&
      overlap(other, table) &&
      (entry.action === 'delete' || rewritten.some((column) => columns.includes(column.split('.')[0]!)))
    );
  });
}

function lostUnder(session: Session, earlier: Inventory): string[] {
  const { model, rules } = session.plan;
  const declared = scopeRules(earlier);
  const lost = new Set<string>();
  const wasCaptured = ({ name }: Identifier): boolean => {
    const [then, now] = [earlier, session.inventory].map(({ identifiers }) => identifiers?.[name]);
    return then?.table === now?.table && then?.column === now?.column && then?.sql === now?.sql;
  };
  for (const source of model.identifiers.filter((each) => !wasCaptured(each))) {
    const disturbed = wasDisturbed(session, declared, source.table, [
      ...findingColumns(source),
      ...sourceColumnsOf(source),
    ]);
    if (disturbed || identifiersOf(source).some((name) => lost.has(name))) lost.add(source.name);
  }
  const wasReached = (rule: Rule): boolean =>
    declared.some(
      ({ table, parent, entry }) =>
        model.catalogs.get(rule.store)?.byName.get(table) === rule.table &&
        parent?.table === rule.parent?.table.label &&
        Object.values(entry.match ?? {}).some((source) => parentColumnsOf(rule).includes(parentColumnOf(source) ?? '')),
    );
  const orphans = rules.filter((rule) => {
    const { parent } = rule;
    if (!parent || wasReached(rule) || (parent.action === 'delete' && hasForeignKey(model, rule))) return false;
    return wasDisturbed(session, declared, parent.table, [...findingColumns(parent), ...parentColumnsOf(rule)]);
  });
  const used = new Set(rules.flatMap(identifiersOf));
  return [
    ...lost.intersection(used),
    ...orphans.map((rule) => `${rule.parent?.table.label}.${parentColumnsOf(rule).join('+')}`),
  ];
}

/** What a newer inventory would find rows by, and an earlier execution has already erased without storing. */
function lostIdentifiers(session: Session, { earlier, rulings }: Pick<Run, 'earlier' | 'rulings'>): string[] {
  const waived = new Set(rulings.flatMap((ruling) => (ruling.kind === 'identifier' ? [ruling.identifier] : [])));
  return [...new Set(earlier.flatMap((inventory) => lostUnder(session, inventory))).difference(waived)];
}

export interface Obstacles {
  readonly blockers: readonly Blocker[];
  /** The units that revoke, and that none of the blockers concerns. */
  readonly unaffected: readonly Unit[];
}

function unaffectedRevocations(session: Session, doubtful: Set<string>): Unit[] {
  const { plan, inventory } = session;
  const readable = readableIdentifiers(session);
  for (const name of Object.keys(inventory.identifiers ?? {}))
    if (!readable.some((source) => source.name === name)) doubtful.add(name);
  for (const source of readable)
    if (identifiersOf(source).some((name) => doubtful.has(name))) doubtful.add(source.name);
  const sources = plan.model.identifiers.filter(({ name }) => doubtful.has(name)).map(({ table }) => table);
  const tables = new Set([
    ...[...plan.model.unresolved, ...sources].map(({ label }) => label),
    ...harmedTables(session),
  ]);

  const isConcerned = (rule: Rule): boolean =>
    tables.has(rule.table.label) || identifiersOf(rule).some((name) => doubtful.has(name)) || lacksChild(plan, rule);
  const isFree = ({ operations }: Unit): boolean =>
    operations.every(({ rule, siblings }) =>
      [rule, ...siblings].every((each) => revokes(each) && !lineage(each).some(isConcerned)),
    );
  return plan.units.filter((unit) => unit.operations[0].early && withPredecessors(plan, [unit]).every(isFree));
}

/** Everything that must stop an execution before its first write. */
export async function obstaclesTo(
  session: Session,
  run: Pick<Run, 'earlier' | 'rulings'>,
  found: Capture,
  hasWritten: boolean,
): Promise<Obstacles> {
  const unmet = await preconditions(session, { plan: session.plan, ...found }, hasWritten);
  const lost = lostIdentifiers(session, run);
  const blockers = [
    ...unmet,
    ...[...session.outages.values()].map(outageBlocker),
    ...drift(session.inventory, harmsOf(session)),
    ...sharingBlockers(found),
    ...lost.map((identifier): Blocker => ({
      code: 'identifier_unavailable',
      message: `${identifier} was erased before the inventory asked for it, so its rules cannot find their rows. Deal with those rows by hand, and have two people exclude it.`,
      concerns: [{ kind: 'identifier', identifier }],
    })),
  ];
  const mayRevoke = blockers.length > 0 && unmet.length === 0 && readsEveryBlockRule(session);
  const doubtful = new Set([...lost, ...found.shared.map(({ identifier }) => identifier)]);
  return { blockers, unaffected: mayRevoke ? unaffectedRevocations(session, doubtful) : [] };
}
