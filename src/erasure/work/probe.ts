import type { Table } from '../../stores/postgres/catalog.ts';
import { never, type Sql } from '../../stores/postgres/sql.ts';
import type { Operation } from '../plan/operations.ts';
import type { Unit } from '../plan/plan.ts';
import { connectionTo, type Session } from '../session.ts';
import type { Frame } from '../statements/frame.ts';
import { countsOf, pending } from '../statements/pending.ts';
import type { Job } from './job.ts';

/** More rows than any first batch, so that a probe tells whether one batch will do. */
export const probeLimit = 501;

const conditionsPerStatement = 200;

export interface Question {
  readonly store: string;
  readonly table: Table;
  readonly condition: Sql;
}

/** Counts the rows for each question, in about one round trip for each store. */
export async function countRows(session: Session, questions: readonly Question[], limit?: number): Promise<number[]> {
  const counts = new Map<Question, number>();
  const open = questions.filter(({ condition }) => condition !== never);
  for (const [store, all] of Map.groupBy(open, (question) => question.store)) {
    for (let start = 0; start < all.length; start += conditionsPerStatement) {
      const group = all.slice(start, start + conditionsPerStatement);
      const answers = await connectionTo(session, store).value<number[]>(countsOf(group, limit));
      for (const [at, question] of group.entries()) counts.set(question, answers[at]!);
    }
  }
  return questions.map((question) => counts.get(question) ?? 0);
}

export const pendingQuestion = (operation: Operation, frame: Frame): Question => ({
  ...operation.rule,
  condition: pending(operation, frame),
});

/** The rows that each unit has pending, counted up to `limit` for each of its operations. */
export async function probe(
  job: Job,
  units: readonly Unit[],
  limit = probeLimit,
  page?: Frame['page'],
): Promise<Map<Unit, number>> {
  const frame = { ...job.frame, page };
  const questions = units.flatMap((unit) =>
    unit.operations.map((operation) => ({ unit, ...pendingQuestion(operation, frame) })),
  );
  const counts = await job.withJournals(() => countRows(job.session, questions, limit));
  const sums = new Map(units.map((unit) => [unit, 0]));
  for (const [at, { unit }] of questions.entries()) sums.set(unit, sums.get(unit)! + counts[at]!);
  return sums;
}
