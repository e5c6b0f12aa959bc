import { StoreUnavailable } from '../../stores/errors.ts';
import type { Connection } from '../../stores/postgres/connection.ts';
import type { Count } from '../../stores/postgres/journal.ts';
import { keysAreUnchanged } from '../../stores/postgres/read-catalog.ts';
import { among, countOf, stillAmong, type Rows } from '../../stores/postgres/rows.ts';
import { join, never, sql, type Sql } from '../../stores/postgres/sql.ts';
import { Blocked } from '../blocked.ts';
import { cascadesOf, effectsOf, locksFirst, type Effect } from '../plan/effects.ts';
import type { Operation } from '../plan/operations.ts';
import { directPartition } from '../plan/partitions.ts';
import type { Unit } from '../plan/plan.ts';
import {
  change,
  changeTogether,
  countedLater,
  deleteAndRead,
  lockAndRead,
  recomputation,
  wouldSpread,
} from '../statements/changes.ts';
import type { Frame } from '../statements/frame.ts';
import { actionable } from '../statements/pending.ts';
import type { Job } from './job.ts';

export interface Batch {
  readonly unit: Unit;
  /** The unit's operations, or one of them. */
  readonly operations: readonly Operation[];
  /** Without them, every pending row. */
  readonly rows?: Rows;
  readonly page?: Frame['page'];
}

export interface Outcome {
  readonly changed: number;
  /** The part of the time that grows with the number of rows. */
  readonly costMs: number;
  readonly counts: readonly Count[];
}

/** A delete would cascade to a row that is still there. Running the unit's predecessors again may clear it. */
export class WouldSpread extends Blocked {}

type Read = { effect: Effect; tuples: string };
type Conditions = ReadonlyMap<Operation, Sql>;
type Changed = Omit<Outcome, 'costMs'> & { readonly reads: readonly Read[] };

async function readRows(
  connection: Connection,
  statement: Sql,
  effects: readonly Effect[],
): Promise<{ rows: Rows; reads: Read[] }> {
  const rows = await connection.rows<Rows[number] & { tuples: (string | null)[] }>(statement);
  const reads = effects.map((effect, at) => ({
    effect,
    tuples: `[${rows.flatMap(({ tuples }) => tuples[at] ?? []).join()}]`,
  }));
  return { rows, reads: reads.filter(({ tuples }) => tuples !== '[]') };
}

/** The parents are locked, so no child can be added now, and a new statement sees every child that there is. */
async function refuseCascades(
  connection: Connection,
  frame: Frame,
  locked: ReadonlyMap<Operation, Rows>,
): Promise<void> {
  const tests = [...locked.keys()].flatMap((operation) =>
    cascadesOf(frame.plan, operation).map((key) => ({ key, operation })),
  );
  if (tests.length === 0) return;
  const answers = await connection.value<boolean[]>(
    sql`select array[${join(tests.map(({ key, operation }) => wouldSpread(key, operation, frame, locked)))}]`,
  );
  const { key } = tests[answers.indexOf(true)] ?? {};
  if (!key) return;
  throw new WouldSpread({
    code: 'constraint_violation',
    message: `The foreign key ${key.name} would carry the change of ${key.target.label} on to rows of ${key.table.label} that must stay as they are. Mend those rows, or freeze an inventory with a rule for them, and resume.`,
  });
}

async function apply(connection: Connection, frame: Frame, conditions: Conditions): Promise<Changed> {
  const changes = [...conditions].map(([operation, condition]) => ({
    rule: operation.rule,
    statement: change(operation, frame, condition),
    uncounted: countedLater(operation, frame),
  }));
  const [only] = changes;
  let results: number[][] = [];
  if (changes.length === 1 && only?.uncounted === never)
    results = [Array<number>(2).fill(await connection.change(only.statement))];
  else if (only) results = await connection.value(changeTogether(changes));
  return {
    changed: results.reduce((sum, [changed = 0]) => sum + changed, 0),
    // A retain rule's count is the rows that it matched, which was taken before the first write.
    counts: changes.flatMap(({ rule }, at) =>
      rule.action === 'retain' ? [] : [{ rule: rule.id, measure: 'rows', count: results[at]![1]! }],
    ),
    reads: [],
  };
}

async function lockAndApply(connection: Connection, frame: Frame, conditions: Conditions): Promise<Changed> {
  const locked = new Map<Operation, Rows>();
  const reads: Read[] = [];
  for (const [operation, condition] of conditions) {
    const effects = effectsOf(frame.plan, operation);
    const strongly = operation.kind === 'delete' || cascadesOf(frame.plan, operation).length > 0;
    const found = await readRows(connection, lockAndRead(operation, frame, condition, effects, strongly), effects);
    if (found.rows.length > 0) locked.set(operation, found.rows);
    reads.push(...found.reads);
  }
  await refuseCascades(connection, frame, locked);
  const exactly = new Map([...locked].map(([operation, rows]) => [operation, among(operation.rule.table, rows)]));
  return { ...(await apply(connection, frame, exactly)), reads };
}

async function changeRows(connection: Connection, frame: Frame, conditions: Conditions): Promise<Changed> {
  const { plan } = frame;
  if (!conditions.keys().some((operation) => locksFirst(plan, operation))) return apply(connection, frame, conditions);
  const [operation, condition] = conditions.entries().next().value!;
  // A delete that cannot cascade, and that no trigger or rule can alter, returns its rows as they were.
  const isPlainDelete =
    operation.kind === 'delete' && !operation.rule.table.hasTriggers && cascadesOf(plan, operation).length === 0;
  if (conditions.size > 1 || !isPlainDelete) return lockAndApply(connection, frame, conditions);
  const effects = effectsOf(plan, operation);
  const { rows, reads } = await readRows(connection, deleteAndRead(operation, frame, condition, effects), effects);
  const count = countOf(rows);
  return { changed: count, counts: [{ rule: operation.rule.id, measure: 'rows', count }], reads };
}

/** Resolves to the number of derived rows. */
async function recompute(connection: Connection, reads: readonly Read[]): Promise<number> {
  const statements = reads.flatMap(({ effect, tuples }) =>
    'recompute' in effect ? [recomputation(effect.recompute, tuples)] : [],
  );
  let derived = 0;
  // Deferred triggers run now, so that the derived rows are the last thing to be locked.
  if (statements.length > 0) await connection.script('set constraints all immediate');
  for (const statement of statements) {
    const locked = await connection.rows<Rows[number]>(statement.lock);
    if (locked.length > 0) await connection.change(statement.update(locked));
    derived += countOf(locked);
  }
  return derived;
}

/** Deletes or updates one batch of rows, inside the job's transaction. */
export async function write(job: Job, { unit, operations, rows, page }: Batch): Promise<Outcome> {
  const partition = rows?.[0] && directPartition(operations[0]!, rows[0].partition, job.session.inventory.source);
  const frame = { ...job.frame, page, partition };
  const connection = job.connection(unit.operations[0].rule.store);
  const conditions = new Map(
    operations.map((operation) => [
      operation,
      stillAmong(operation.rule.table, rows, actionable(unit, operation, frame)),
    ]),
  );
  const started = performance.now();
  const { changed, counts, reads } = await changeRows(connection, frame, conditions);
  const changeMs = performance.now() - started;
  const tables = operations.map(({ rule }) => rule.table);
  if (!(await keysAreUnchanged(connection, partition ? [partition] : tables)))
    throw new StoreUnavailable(connection.store, 'a foreign key changed while the batch ran, so it was rolled back');
  for (const { effect, tuples } of reads)
    if ('child' in effect) await job.terms.memory.addPage(job.topicOf(effect.child), tuples);
  const recomputeStarted = performance.now();
  const derived = await recompute(connection, reads);
  // Recounting a few rows costs the same for a batch of any size.
  const share = derived < 20 ? 0 : Math.sqrt(Math.min(1, derived / (changed || 1)));
  return { changed, counts, costMs: changeMs + share * (performance.now() - recomputeStarted) };
}
