import { scopeRules } from '../inventory/declared.ts';
import { identifiersOf, lineage, readsOtherRows, type Rule } from '../inventory/model.ts';
import type { Table } from '../stores/postgres/catalog.ts';
import type { Blocker } from './blocked.ts';
import { readableIdentifiers, sharingBlockers, type Capture } from './capture.ts';
import { outageBlocker } from './failures.ts';
import { lossBlocker, lossesOf } from './lost.ts';
import type { Past } from './past.ts';
import { revokes } from './plan/operations.ts';
import { lacksChild, withPredecessors, type Unit } from './plan/plan.ts';
import type { Session } from './session.ts';
import type { Frame } from './statements/frame.ts';
import { matched } from './statements/matching.ts';
import { drift, harmsOf } from './survey.ts';
import { dependsOn } from './work/decide.ts';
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

/** A `where` that reads a table which the erasure has changed may give an answer that the erasure itself made. */
export async function preconditions(session: Session, frame: Frame, changed: readonly Table[]): Promise<Blocker[]> {
  const rules = readableBlockRules(session).filter(
    (rule) => !(changed.length > 0 && readsOtherRows(rule.where) && dependsOn(rule, changed)),
  );
  const counts = await countRows(
    session,
    rules.map((rule) => ({ ...rule, condition: matched(rule, frame) })),
    1,
  );
  const failing = rules.filter((_, at) => counts[at]! > 0);
  return failing.map(({ table, entry }) => ({ code: 'precondition', message: `${entry.basis} (${table.label})` }));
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
export async function obstaclesTo(session: Session, past: Past, found: Capture): Promise<Obstacles> {
  const unmet = await preconditions(session, { plan: session.plan, ...found }, past.changedTables);
  const lost = lossesOf(session, past, found.values);
  const blockers = [
    ...unmet,
    ...[...session.outages.values()].map(outageBlocker),
    ...drift(session.inventory, harmsOf(session)),
    ...sharingBlockers(found),
    ...lost.map(lossBlocker),
  ];
  const mayRevoke = blockers.length > 0 && unmet.length === 0 && readsEveryBlockRule(session);
  const doubtful = new Set([...lost.map(({ name }) => name), ...found.shared.map(({ identifier }) => identifier)]);
  return { blockers, unaffected: mayRevoke ? unaffectedRevocations(session, doubtful) : [] };
}
