import type { Rule } from '../inventory/model.ts';
import { relation } from '../stores/postgres/catalog.ts';
import type { Count } from '../stores/postgres/journal.ts';
import { and, join, sql, unless } from '../stores/postgres/sql.ts';
import type { Blocker } from './blocked.ts';
import { capture, knowledgeOf } from './capture.ts';
import { obstaclesTo } from './obstacles.ts';
import { noPast } from './past.ts';
import { keysInto } from './plan/dependencies.ts';
import { writes, type Operation } from './plan/operations.ts';
import { stepsOf } from './plan/steps.ts';
import { receiptOf } from './receipt.ts';
import type { ScopeReceipt, Site, Step } from './run.ts';
import { inSession, type Session } from './session.ts';
import { refersToDoomed } from './statements/changes.ts';
import type { Frame } from './statements/frame.ts';
import { anyRule, matched } from './statements/matching.ts';
import { nameOf } from './statements/objects.ts';
import { pending } from './statements/pending.ts';
import { drift, faultsOf, harmsOf } from './survey.ts';
import { countRows, type Question } from './work/probe.ts';

export interface Rehearsal {
  readonly steps: Step[];
  /** `objectsPurged` is the number of keys and prefixes that the rows name. */
  readonly scopes: ScopeReceipt[];
  readonly blockers: Blocker[];
}

/** Each row is counted under the first operation that would take it, as it is in a receipt. */
function rowQuestions(frame: Frame): (Question & { rule: Rule })[] {
  const ordered = frame.plan.units.flatMap(({ operations }) => operations).filter(({ kind }) => kind !== 'purge');
  const changing = ordered
    .filter(({ rule }) => rule.action !== 'retain')
    .map((operation) => {
      const { rule } = operation;
      const rivals = ordered.filter(
        (other) => writes(other) && other.rule.table === rule.table && other.rule.action !== 'retain',
      );
      const takesFirst = (other: Operation): boolean =>
        other.early === operation.early
          ? other.kind === operation.kind && rivals.indexOf(other) < rivals.indexOf(operation)
          : operation.kind === 'update'
            ? operation.early
            : other.early && other.kind === 'delete';
      const taken = rivals.filter(takesFirst).map((other) => unless(pending(other, frame)));
      return { ...rule, rule, condition: and(pending(operation, frame), ...taken) };
    });
  const retaining = frame.plan.rules.filter(({ action }) => action === 'retain');
  return [...changing, ...retaining.map((rule) => ({ ...rule, rule, condition: matched(rule, frame) }))];
}

async function countPlaces(session: Session, frame: Frame): Promise<Count[]> {
  const counts: Count[] = [];
  for (const rule of frame.plan.rules.filter(({ templates }) => templates.length > 0)) {
    const distinct = rule.templates.map((template) => sql`count(distinct ${nameOf(rule.table, template)})`);
    const query = sql`select (${join(distinct, ' + ')})::float8 from ${relation(rule.table)} where ${matched(rule, frame)}`;
    counts.push({ rule: rule.id, measure: 'purged', count: await session.connections.get(rule.store)!.value(query) });
  }
  return counts;
}

/** Rows that refer to a row which is to be deleted, and that no rule would delete or unlink first. */
async function foreseeViolations(session: Session, frame: Frame): Promise<Blocker[]> {
  const { model, operations } = frame.plan;
  const questions = operations
    .filter(({ kind }) => kind === 'delete')
    .flatMap(({ rule, ...operation }) =>
      keysInto(model, { ...operation, rule })
        .filter(({ table }) => table.canSelect && !table.hidesRows)
        .map((key) => {
          const clearing = frame.plan.rules.filter(
            (other) =>
              other.action === 'delete' || other.assignments.some(({ column }) => key.columns.includes(column.name)),
          );
          const cleared = anyRule(key.table, clearing, (other) => matched(other, frame));
          return {
            key,
            store: rule.store,
            table: key.table,
            condition: and(refersToDoomed(key, rule, frame), unless(cleared)),
          };
        }),
    );
  const counts = await countRows(session, questions);
  return questions.flatMap(({ key }, at) => {
    const message = `${counts[at]} row(s) of ${key.table.label} refer to rows of ${key.target.label} that would be deleted (${key.name}), and no rule clears them.`;
    return counts[at] ? [{ code: 'constraint_violation', message }] : [];
  });
}

/** What an erasure of this subject would do now. It writes nothing, in the stores or anywhere else. */
export function rehearse(site: Pick<Site, 'inventory' | 'stores'>, key: string): Promise<Rehearsal> {
  return inSession(site, async (session) => {
    const { inventory, plan } = session;
    const found = await capture(session, knowledgeOf([], [], [key]));
    const { blockers } = await obstaclesTo(session, noPast, found);
    const steps = stepsOf(plan.units, () => false);
    if (harmsOf(session).length > 0) return { steps, scopes: receiptOf(inventory, []), blockers: [...blockers] };
    const frame = { plan, ...found };
    const questions = rowQuestions(frame);
    const rows = (await countRows(session, questions)).map((count, at): Count => ({
      rule: questions[at]!.rule.id,
      measure: 'rows',
      count,
    }));
    return {
      steps,
      scopes: receiptOf(inventory, [...rows, ...(await countPlaces(session, frame))]),
      blockers: [...blockers, ...(await foreseeViolations(session, frame)), ...drift(inventory, faultsOf(session))],
    };
  });
}
