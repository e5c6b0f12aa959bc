import { countOf, maxScanRows, scan, split, type Rows } from '../../stores/postgres/rows.ts';
import { always, and, unless, type Sql } from '../../stores/postgres/sql.ts';
import type { Operation } from '../plan/operations.ts';
import type { Unit } from '../plan/plan.ts';
import { isReferred } from '../statements/changes.ts';
import type { Frame } from '../statements/frame.ts';
import { pending } from '../statements/pending.ts';
import type { Job } from './job.ts';
import { firstBatchRows, Pacer } from './pacer.ts';
import { countRows, pendingQuestion, probe, probeLimit } from './probe.ts';
import { purge } from './purge.ts';
import { write, type Batch } from './write.ts';

const maxRounds = 3;
/** Peeling a cycle goes on while a round removes at least this share of what is left. */
const minPeeledShare = 0.02;

/** Resolves to the number of rows changed. After contention, the rest of the rows follow in smaller batches. */
async function runBatch(job: Job, batch: Batch, pacer: Pacer): Promise<number> {
  const [{ kind, rule }] = batch.unit.operations;
  if (kind === 'purge') return (await purge(job, batch)).changed;
  let [changed, rest]: [number, Rows] = [0, []];
  await job.batch(
    rule.store,
    async () => {
      const [rows, later] = batch.rows ? split(batch.rows, pacer.rows) : [undefined, []];
      const outcome = await write(job, { ...batch, rows });
      if (rows) pacer.observe(countOf(rows), outcome.costMs);
      [changed, rest] = [outcome.changed, later];
      return outcome.counts;
    },
    () => pacer.shrink(),
  );
  return changed + (rest.length > 0 ? await runBatch(job, { ...batch, rows: rest }, pacer) : 0);
}

async function scanAndRun(
  job: Job,
  batch: Batch,
  pacer: Pacer,
  narrowing: Sql = always,
): Promise<{ found: number; changed: number }> {
  const totals = { found: 0, changed: 0 };
  for (const operation of batch.operations) {
    const { store, table } = operation.rule;
    const condition = and(pending(operation, { ...job.frame, page: batch.page }), narrowing);
    const scanOnce = async (): Promise<number> => {
      let found = 0;
      for await (const rows of scan(job.connection(store), table, condition, () => pacer.rows)) {
        found += countOf(rows);
        totals.changed += await runBatch(job, { ...batch, operations: [operation], rows }, pacer);
      }
      totals.found += found;
      return found;
    };
    if ((await scanOnce()) < maxScanRows) continue;
    // Counted once, so that rows which keep coming back cannot make this endless.
    const [left = 0] = await countRows(job.session, [{ store, table, condition }]);
    for (let scans = Math.ceil(left / maxScanRows); scans > 0; scans--) await scanOnce();
  }
  return totals;
}

/** Takes a cycle's unreferenced rows in batches, round after round, so that its one joint statement stays small. */
async function peel(job: Job, batch: Batch, pacer: Pacer): Promise<void> {
  const { unit, page } = batch;
  const counts = await countRows(
    job.session,
    unit.operations.map((operation) => pendingQuestion(operation, { ...job.frame, page })),
  );
  let left = counts.reduce((sum, count) => sum + count, 0);
  for (let peeled = left; peeled > 0 && peeled >= left * minPeeledShare; left -= peeled) {
    peeled = 0;
    for (const operation of unit.operations) {
      const free = unless(isReferred(operation.rule.table, unit.innerKeys));
      peeled += (await scanAndRun(job, { ...batch, operations: [operation] }, pacer, free)).changed;
    }
  }
}

async function refresh(
  job: Job,
  { rule: { id, store, table } }: Operation,
  waiting: () => Promise<number[]>,
): Promise<void> {
  const concurrently = table.indexes.some(
    ({ unique, predicate, keys }) => unique && !predicate && keys.every((key) => table.columns.has(key)),
  );
  await job.batch(store, async () => {
    const [before = 0] = await waiting();
    const command = `refresh materialized view ${concurrently ? 'concurrently' : ''} ${table.sqlName}`;
    await job.connection(store).script(`set local statement_timeout = 0; ${command}`);
    const [after = 0] = await waiting();
    return [{ rule: id, measure: 'rows', count: Math.max(0, before - after) }];
  });
}

/** Whether a row that a statement reports as changed is sure to be clean. */
function isDependable({ kind, rule }: Operation): boolean {
  return kind !== 'purge' && !rule.table.hasTriggers && rule.assignments.every(({ value }) => value.kind !== 'sql');
}

/** One round over `waiting` rows. Resolves to whether they are known to be done, or to `stuck` if none changed. */
async function round(job: Job, batch: Batch, pacer: Pacer, waiting: number): Promise<'done' | 'unsure' | 'stuck'> {
  const { unit, page } = batch;
  const [first] = unit.operations;
  if (first.kind === 'refresh') {
    await refresh(job, first, () => countRows(job.session, [pendingQuestion(first, { ...job.frame, page })]));
    return 'unsure';
  }
  const isCycle = unit.operations.length > 1 || unit.innerKeys.length > 0;
  const isSmall = waiting <= Math.min(pacer.rows, probeLimit - 1);
  if (isCycle && !isSmall) {
    await peel(job, batch, pacer);
    await runBatch(job, batch, pacer);
    return 'unsure';
  }
  // A few rows are matched directly, which also catches one that changes too often to be found by its address.
  const { found, changed } = isSmall
    ? { found: waiting, changed: await runBatch(job, batch, pacer) }
    : await scanAndRun(job, batch, pacer);
  if (changed === 0) return 'stuck';
  return changed === found && unit.operations.every(isDependable) ? 'done' : 'unsure';
}

async function drainThrough(job: Job, unit: Unit, page: Frame['page'], known?: number): Promise<boolean> {
  const { plan, batchScale } = job.terms;
  const pacer = new Pacer(Math.min(...unit.operations.map((operation) => firstBatchRows(plan, operation))), batchScale);
  const waiting = async (): Promise<number> => (await probe(job, [unit], undefined, page)).get(unit)!;
  let rows = known ?? (await waiting());
  for (let rounds = 0; rows > 0 && rounds < maxRounds; rounds++) {
    const result = await round(job, { unit, operations: unit.operations, page }, pacer, rows);
    if (result === 'done') return true;
    rows = await waiting();
    if (result === 'stuck') break;
  }
  return rows === 0;
}

/** Does all that the unit can do now. Resolves to false if rows are left. `known` is a count that was just probed. */
export async function drain(job: Job, unit: Unit, known?: number): Promise<boolean> {
  let clean = await drainThrough(job, unit, undefined, known);
  for (const { rule } of unit.operations) {
    for await (const page of job.pagesOf(rule)) clean = (await drainThrough(job, unit, page)) && clean;
  }
  return clean;
}
