import { setTimeout as sleep } from 'node:timers/promises';
import { relation } from '../stores/postgres/catalog.ts';
import { failedWith } from '../stores/postgres/connection.ts';
import { installJournal } from '../stores/postgres/journal.ts';
import { parameter, sql } from '../stores/postgres/sql.ts';
import { Blocked } from './blocked.ts';
import { capture, recall } from './capture.ts';
import { jobOf } from './execution.ts';
import { contention } from './failures.ts';
import type { Residue, Run } from './run.ts';
import { inSession, requireFit, type Session } from './session.ts';
import { hasKey, subjectTableOf } from './subject.ts';
import { harmsOf } from './survey.ts';
import { readBack, residueOf } from './work/read-back.ts';

const patienceMs = 5000;
const turnPollMs = 200;

// A fence locks its subject's row while it lists objects, and writes nothing. It holds this too, so others can tell.
const markAsFence = "select pg_advisory_xact_lock_shared(hashtext('quietus'), 3)";
const fences = sql`select virtualtransaction from pg_locks
  where locktype = 'advisory' and (classid, objid, objsubid) = (hashtext('quietus')::oid, 3, 2)`;

const busy = (): Blocked =>
  new Blocked({
    code: 'fence_busy',
    message: "A transaction that began earlier is still writing to the subject's tables. Try again.",
  });

/** Waits for the transactions that are writing to the owned tables now. It takes no lock, so no one waits for it. */
async function waitOutWriters({ plan: { model }, connections }: Session): Promise<void> {
  const deadline = performance.now() + patienceMs;
  const owned = [...model.rules, ...model.identifiers, ...(model.subject ? [model.subject] : [])];
  for (const [store, connection] of connections) {
    const tables = owned.filter((each) => each.store === store).flatMap(({ table }) => [table, ...table.descendants]);
    const oids = parameter([...new Set(tables.map(({ oid }) => oid))], 'oid[]');
    // Readers, vacuum and index builds write no rows. A prepared transaction has no pid.
    const writers = sql`select distinct virtualtransaction from pg_locks
      where locktype = 'relation' and database = (select oid from pg_database where datname = current_database())
        and relation = any (${oids}) and pid is distinct from pg_backend_pid()
        and mode not in ('AccessShareLock', 'ShareUpdateExclusiveLock', 'ShareLock', 'SIReadLock')
        and virtualtransaction not in (${fences})`;
    let open = await connection.value<string[]>(sql`select array(${writers})`);
    for (let pauseMs = 2; open.length > 0; pauseMs = Math.min(100, pauseMs * 2)) {
      if (performance.now() > deadline) throw busy();
      await sleep(pauseMs);
      // A transaction that is prepared meanwhile keeps its locks, and may change its name.
      open = await connection.value(
        sql`select array(${writers} and (virtualtransaction = any (${parameter(open, 'text[]')}) or pid is null))`,
      );
    }
  }
}

/** Only IDs are evidence now: an address or a handle may have passed to someone else since the verification. */
export async function readResidue(session: Session, run: Run): Promise<Residue[]> {
  const known = await recall(session, run, true);
  const found = await capture(session, known, { takes: ({ kind }) => kind === 'id', testsSharing: false });
  return residueOf(await readBack(jobOf(session, run, found, 'late')));
}

/** Runs once it is this read's turn, and throws if an earlier one has made it needless. */
export type OnTurn = () => Promise<void>;

/**
 * An attempt that has timed out runs on beside its retry, so the reads of one case take turns. Whoever waits holds no
 * connection, and waits as long as it takes. The server ends the turn of a worker that has vanished.
 */
async function inTurn<Result>(
  run: Run,
  onTurn: OnTurn | undefined,
  work: (session: Session) => Promise<Result>,
): Promise<Result> {
  const take = sql`select set_config('idle_session_timeout', '1h', false)
    where pg_try_advisory_lock(hashtext('quietus.fence'), hashtext(${parameter(run.caseId, 'text')}))`;
  for (; ; await sleep(turnPollMs)) {
    const done = await inSession(run, async (session) => {
      const { connection } = subjectTableOf(session);
      if ((await connection.rows(take)).length === 0) return undefined;
      try {
        await onTurn?.();
        return { result: await work(session) };
      } finally {
        await connection.tidy('reset idle_session_timeout; select pg_advisory_unlock_all()');
      }
    });
    if (done) return done.result;
  }
}

/** Reads everything again once earlier writers have ended, and runs `decide` while the subject's row is locked. */
export function withFence<Result>(
  run: Run,
  decide: (residue: Residue[]) => Promise<Result>,
  onTurn?: OnTurn,
): Promise<Result> {
  return inTurn(run, onTurn, async (session) => {
    requireFit(session);
    const subject = subjectTableOf(session);
    const { connection } = subject;
    // Within the transaction below, a missing journal could no longer be made.
    if (!(await connection.value(sql`select to_regclass('quietus.marks') is not null`)))
      await installJournal(connection);
    await waitOutWriters(session);
    // The transaction is idle while objects are listed, which may take as long as a review attempt lives.
    await connection.script(`begin; set local lock_timeout = ${patienceMs};
      set local idle_in_transaction_session_timeout = '10min'; ${markAsFence}`);
    try {
      await connection.rows(
        sql`select from ${relation(subject.table)} where ${hasKey(subject, [run.subjectKey])} for update`,
      );
      const residue = await readResidue(session, run);
      // This fails if the session has ended meanwhile, and the lock with it.
      await connection.promptly('select');
      return await decide(residue);
    } catch (error) {
      throw failedWith(error, contention) ? busy() : error;
    } finally {
      await connection.tidy('rollback');
    }
  });
}

/** The read after completion, for writes that began while the fence stood, or at any time since. */
export function readLateWrites(run: Run, onTurn?: OnTurn): Promise<Residue[]> {
  return inTurn(run, onTurn, async (session) => {
    requireFit(session, harmsOf(session));
    await waitOutWriters(session);
    return readResidue(session, run);
  });
}
