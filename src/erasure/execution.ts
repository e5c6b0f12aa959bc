import { markVerified } from '../stores/postgres/journal.ts';
import { Blocked, type Blocker } from './blocked.ts';
import { captureInto, recall, sharingBlockers, type Knowledge } from './capture.ts';
import { obstaclesTo } from './obstacles.ts';
import { pastOf } from './past.ts';
import { withPredecessors, type Unit } from './plan/plan.ts';
import { stepsOf } from './plan/steps.ts';
import { countsOfExecution, receiptOf } from './receipt.ts';
import type { Run, ScopeReceipt, Step } from './run.ts';
import { inSession, requireFit, type Session } from './session.ts';
import { drift, faultsOf, harmsOf } from './survey.ts';
import { decide, dependsOn } from './work/decide.ts';
import { Job, type Terms } from './work/job.ts';
import { probe, probeLimit } from './work/probe.ts';
import { purgePlaces, storedPlaces } from './work/purge.ts';
import { maxPasses, readBack, residueOf, unsettled, type Reading } from './work/read-back.ts';
import { runUnits } from './work/settle.ts';

/** The operation that purges the stored object keys, for bytes whose rows have gone. */
const storedObjects = 'stored-objects';

export interface Preparation {
  readonly revoke: Step[];
  readonly erase: Step[];
  /** With any, `erase` is empty, and `revoke` holds only what they do not concern. */
  readonly blockers: Blocker[];
}

async function captureUnshared(session: Session, run: Run, known: Knowledge): Promise<Knowledge> {
  const found = await captureInto(session, run, known);
  if (found.shared.length > 0) throw new Blocked(...sharingBlockers(found));
  return { values: found.values, setAside: found.setAside };
}

export function jobOf(session: Session, run: Run, { values, setAside }: Knowledge, reading?: Terms['reading']): Job {
  const recapture = (known: Knowledge): Promise<Knowledge> => captureUnshared(session, run, known);
  return new Job(session, { ...run, plan: session.plan, knowledge: { values, setAside }, reading, recapture });
}

/** A unit is small if it has a few rows waiting and nothing that could be slow: no objects, no view to refresh. */
async function sized(job: Job, units: readonly Unit[]): Promise<(unit: Unit) => boolean> {
  const waiting = await probe(job, units);
  const isQuick = ({ operations: [{ kind }] }: Unit, rows: number): boolean =>
    rows < (kind === 'refresh' ? 1 : kind === 'purge' ? 50 : probeLimit);
  return (unit) => isQuick(unit, waiting.get(unit) ?? 0);
}

/** Checks for drift, captures, and plans. It changes no row of the application's, and runs again on every resume. */
export function prepare(run: Run): Promise<Preparation> {
  return inSession(run, async (session) => {
    const found = await captureInto(session, run, await recall(session, run));
    const { blockers, unaffected } = await obstaclesTo(session, await pastOf(session, run), found);
    const units = blockers.length > 0 ? unaffected : session.plan.units;
    const isSmall = await sized(jobOf(session, run, found), units);
    const [revoke, erase] = [true, false].map((early) =>
      stepsOf(
        units.filter(({ operations }) => operations[0].early === early),
        isSmall,
      ),
    );
    return { revoke: revoke!, erase: erase!, blockers: [...blockers] };
  });
}

/** A constraint that objects may belong to a table that the inventory does not know yet. */
function withDrift(session: Session, error: unknown): unknown {
  if (!(error instanceof Blocked) || error.blockers[0]?.code !== 'constraint_violation') return error;
  return new Blocked(...drift(session.inventory, faultsOf(session)), ...error.blockers);
}

export function runStep(run: Run, step: Step): Promise<void> {
  return inSession(run, async (session) => {
    const units = session.plan.units.filter(({ operations }) =>
      operations.some(({ id }) => step.operations.includes(id)),
    );
    const isEarly = units.length > 0 && units.every(({ operations }) => operations[0].early);
    const knowledge = await recall(session, run);
    const isFit = harmsOf(session).length === 0 && session.outages.size === 0;
    if (!isFit) {
      // The schema may have changed since the step was planned.
      const { unaffected } = await obstaclesTo(session, await pastOf(session, run), {
        ...knowledge,
        fresh: [],
        shared: [],
      });
      if (!isEarly || !units.every((unit) => unaffected.includes(unit))) requireFit(session, harmsOf(session));
    }
    const job = jobOf(session, run, knowledge);
    const tables = units.flatMap(({ operations }) => operations.map(({ rule }) => rule.table));
    // The case may stay blocked for weeks after a revocation, so that decides no more than it must.
    await decide(
      job,
      session.plan.rules.filter((rule) => !isEarly || dependsOn(rule, tables)),
    );
    await runUnits(job, units).catch((error: unknown) => Promise.reject(withDrift(session, error)));
    if (step.operations.includes(storedObjects))
      for await (const page of storedPlaces(job)) if (page.scope === step.scope) await purgePlaces(job, page);
    await job.flush();
  });
}

async function stepsAgain(job: Job, reading: Reading): Promise<Step[]> {
  const units = withPredecessors(job.terms.plan, reading.units);
  const scopes = new Set(reading.places.map(({ scope }) => scope));
  const purges = [...scopes].map((scope) => ({
    scope,
    summary: 'purge stored object keys',
    operations: [storedObjects],
    small: false,
  }));
  return [...stepsOf(units, await sized(job, units)), ...purges];
}

async function recordShared(job: Job, { shared }: Reading): Promise<void> {
  for (const [rule, { database, keys }] of shared) {
    await job.batch(database, () => Promise.resolve([{ rule, measure: 'shared', count: keys.size }]));
  }
}

/** Captures again and reads everything back. `pass` counts from 1. A receipt means that the journals say verified. */
export function verify(run: Run, pass: number): Promise<{ again: Step[] } | { receipt: ScopeReceipt[] }> {
  return inSession(run, async (session) => {
    requireFit(session, harmsOf(session));
    const known = await recall(session, run);
    const found = await captureInto(session, run, known);
    // A value that has just changed hands blocks only if there is something left under it.
    const stored = { values: new Map(found.values), setAside: known.setAside };
    for (const { identifier, value } of found.shared)
      stored.values.set(identifier, [...(stored.values.get(identifier) ?? []), value]);
    const job = jobOf(session, run, stored, 'verifying');
    await decide(job);
    await job.checkpoint();
    const reading = await readBack(job);
    if (residueOf(reading).length > 0) {
      if (found.shared.length > 0) throw new Blocked(...sharingBlockers(found));
      if (pass >= maxPasses) throw unsettled(reading);
      return { again: await stepsAgain(job, reading) };
    }
    requireFit(session);
    await recordShared(job, reading);
    for (const connection of session.connections.values())
      await job.withJournals(() => markVerified(connection, [run.executionId]));
    return { receipt: receiptOf(run.inventory, await countsOfExecution(session, run.executionId)) };
  });
}
