import { escapeLiteral } from 'pg';
import { StoreUnavailable } from '../errors.ts';
import { failedWith, type Connection } from './connection.ts';
import { parameter, sql } from './sql.ts';

/** Batches share this advisory lock, so whoever gets it alone knows that none is running. */
const batchLock = "hashtext('quietus'), 1";
const installLock = "hashtext('quietus'), 2";

/** Unlike a row's lock it has a queue, so a busy attempt cannot keep its successor waiting. */
const takeTurn = (executionId: string): string =>
  `select pg_advisory_xact_lock(hashtextextended(${escapeLiteral(executionId)}, 0));`;

const missingJournal = /^(42P01|3F000)$/;

export const journalTables = ['executions', 'counts', 'marks', 'watermark'] as const;

/** Executions' IDs rise with time. It takes a few, since the newest by ID need not have been the last to commit. */
export const newestExecutions =
  'array(select id::text from (select id from quietus.executions where not transient order by id desc limit 16) newest)';

// CREATE SCHEMA IF NOT EXISTS needs the right to create schemas even when the schema is there.
const definition = `
  begin; set local lock_timeout = '20s'; select pg_advisory_xact_lock(${installLock});
  do $$ begin
    if not exists (select from pg_namespace where nspname = 'quietus') then create schema quietus; end if;
    if exists (select from pg_tables where schemaname = 'quietus' and tablename = 'marks') then return; end if;
    create table quietus.executions (
      id uuid primary key,
      attempt bigint not null default 1,
      -- A sweep or a replay, whose rows go when it ends.
      transient boolean not null default false,
      started_at timestamptz not null default now(),
      verified_at timestamptz
    );
    create index transient_executions on quietus.executions (started_at) where transient;
    create table quietus.counts (
      execution_id uuid not null,
      rule text not null,
      measure text not null,
      count bigint not null,
      primary key (execution_id, rule, measure)
    );
    -- Keyed digests of rows about which something was decided. Those with an execution go when it is verified.
    create table quietus.marks (digest bytea primary key, execution_id uuid);
    create index marks_by_execution on quietus.marks (execution_id) where execution_id is not null;
    -- Every execution up to this position in the ledger has been seen verified here.
    create table quietus.watermark (
      only_row boolean primary key default true check (only_row),
      position bigint not null,
      token text not null
    );
  end $$;
  commit`;

export type Measure = 'rows' | 'purged' | 'shared' | 'decided' | 'retained_until';

export interface Count {
  readonly rule: string;
  readonly measure: Measure;
  readonly count: number;
}

/** The right to write for one execution in one store, until a later attempt takes it. */
export interface Attempt {
  readonly connection: Connection;
  readonly executionId: string;
  readonly number: string;
  /** The journal's newest executions when it began. */
  readonly journalled: readonly string[];
}

export async function installJournal(connection: Connection): Promise<void> {
  try {
    await connection.script(definition);
  } catch (error) {
    await connection.tidy('rollback');
    throw error;
  }
}

/** A store that was restored from before Quietus came has no journal, and gets one when a write first misses it. */
export async function withJournals<Result>(
  connections: Iterable<Connection>,
  work: () => Promise<Result>,
): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    if (!failedWith(error, missingJournal)) throw error;
    for (const connection of connections) await installJournal(connection);
    return work();
  }
}

/** To a read, a missing journal is an empty one. */
export async function orEmpty<Row>(read: Promise<Row[]>): Promise<Row[]> {
  return read.catch((error: unknown) => {
    if (failedWith(error, missingJournal)) return [];
    throw error;
  });
}

/** Waits for a batch of an earlier attempt to end, and refuses that attempt any further one. */
export async function beginAttempt(connection: Connection, executionId: string, transient: boolean): Promise<Attempt> {
  const [row] = await connection.script<{ attempt: string; journalled: string[] }>(`
    set local lock_timeout = '20s'; set local synchronous_commit = off; ${takeTurn(executionId)}
    insert into quietus.executions as e (id, transient) values (${escapeLiteral(executionId)}, ${transient})
    on conflict (id) do update set attempt = e.attempt + 1 returning attempt, ${newestExecutions} as journalled`);
  return { connection, executionId, number: row!.attempt, journalled: row!.journalled };
}

function writeCounts(executionId: string, counts: readonly Count[]): string {
  const rows = counts.map(
    ({ rule, measure, count }) => `(${escapeLiteral(executionId)}, ${escapeLiteral(rule)}, '${measure}', ${count})`,
  );
  if (rows.length === 0) return '';
  return `
    insert into quietus.counts as c values ${rows.join(', ')} on conflict (execution_id, rule, measure)
    do update set count = excluded.count + case when c.measure in ('rows', 'purged') then c.count else 0 end;`;
}

/**
 * Runs `work` in one transaction with its counts, if the attempt is still the current one. The commit does not wait for
 * the disk, which would keep its rows locked meanwhile. A crash that loses it also ends the connection, and the attempt.
 */
export async function inBatch(attempt: Attempt, work: () => Promise<readonly Count[]>): Promise<void> {
  const { connection, executionId, number } = attempt;
  try {
    const current = await connection.script(`
      begin; set local statement_timeout = '30s'; set local synchronous_commit = off; ${takeTurn(executionId)}
      select pg_advisory_xact_lock_shared(${batchLock}) from quietus.executions
      where id = ${escapeLiteral(executionId)} and attempt = ${escapeLiteral(number)} for update`);
    if (current.length === 0) throw new StoreUnavailable(connection.store, 'a later attempt has taken over');
    await connection.script(`${writeCounts(executionId, await work())} commit`);
  } catch (error) {
    await connection.tidy('rollback');
    throw error;
  }
}

/** Resolves once the attempt's batches are as durable as the server makes any commit. */
export async function flushBatches({ connection, executionId }: Attempt): Promise<void> {
  await connection.change(sql`update quietus.executions set id = id where id = ${parameter(executionId, 'uuid')}`);
}

/** Resolves once every batch that had begun has ended. */
export async function awaitBatches(connection: Connection): Promise<void> {
  await connection.script(`set local lock_timeout = '3min'; select pg_advisory_xact_lock(${batchLock})`);
}

export function readCounts(connection: Connection, executionId: string): Promise<Count[]> {
  const id = parameter(executionId, 'uuid');
  return orEmpty(
    connection.rows(sql`select rule, measure, count::float8 from quietus.counts where execution_id = ${id}`),
  );
}

export async function markVerified(connection: Connection, executionIds: readonly string[]): Promise<void> {
  const ids = parameter(executionIds, 'uuid[]');
  await connection.change(sql`
    with spent as (delete from quietus.marks where execution_id = any (${ids}))
    insert into quietus.executions as e (id, verified_at) select distinct unnest(${ids}), now()
    on conflict (id) do update set verified_at = coalesce(e.verified_at, now()), attempt = e.attempt + 1`);
}

/** Removes a sweep's or a replay's rows, and those that a crash left behind a week ago. */
export async function forgetTransient(connection: Connection, executionId: string): Promise<void> {
  await connection.change(sql`
    with gone as (
        delete from quietus.executions
        where transient and (id = ${parameter(executionId, 'uuid')} or started_at < now() - interval '7 days') returning id),
      marks as (delete from quietus.marks where execution_id = any (array(table gone)))
    delete from quietus.counts where execution_id = any (array(table gone))`);
}

export async function verifiedAmong(connection: Connection, executionIds: readonly string[]): Promise<Set<string>> {
  const ids = parameter(executionIds, 'uuid[]');
  const query = sql`select id from quietus.executions where id = any (${ids}) and verified_at is not null`;
  return new Set((await orEmpty(connection.rows<{ id: string }>(query))).map(({ id }) => id));
}
