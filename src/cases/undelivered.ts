import type { Control } from '../control/control.ts';

// Time for the API's own delivery to arrive, so that the reconciler rarely repeats one.
const graceMs = 5000;
const pageSize = 1000;

/** The changes and review attempts that no workflow has taken up. */
export async function undelivered({
  models,
}: Control): Promise<{ caseIds: string[]; attempts: { id: string; caseId: string }[] }> {
  const before = new Date(Date.now() - graceMs);
  const cases = await models.Case.select('id')
    .where((row) => row.wakeRequestedAt.lt(before))
    .orderBy((row) => row.wakeRequestedAt.asc())
    .limit(pageSize)
    .all();
  const attempts = await models.ReviewAttempt.select('id', 'caseId')
    .where({ outcome: null })
    .where((row) => row.createdAt.lt(before))
    .limit(pageSize)
    .all();
  return { caseIds: cases.map(({ id }) => id), attempts };
}

/** The open cases that a workflow has taken up, and so should have one running. */
export async function* watchedCaseIds({ models }: Control): AsyncIterable<string> {
  for (let after: string | undefined; ;) {
    const rows = await models.Case.select('id')
      .where({ closedAt: null, wakeRequestedAt: null })
      .with((q) => after !== undefined && q.where((row) => row.id.gt(after!)))
      .orderBy((row) => row.id.asc())
      .limit(pageSize)
      .all();
    yield* rows.map(({ id }) => id);
    if (rows.length < pageSize) return;
    after = rows.at(-1)?.id;
  }
}
