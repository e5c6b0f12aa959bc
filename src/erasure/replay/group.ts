import { hash } from 'node:crypto';
import { identifiersOf, lineage, namesOf, type Rule } from '../../inventory/model.ts';
import { overlap } from '../../stores/postgres/catalog.ts';
import { Blocked, type Blocker } from '../blocked.ts';
import type { Knowledge } from '../capture.ts';
import { explained } from '../failures.ts';
import { preconditions } from '../obstacles.ts';
import { withPredecessors, type Plan, type Unit } from '../plan/plan.ts';
import type { Checkpoint } from '../run.ts';
import { isDecided } from '../statements/matching.ts';
import { decide } from '../work/decide.ts';
import { Job } from '../work/job.ts';
import { mergedPlaces, purgePlaces, storedPlaces } from '../work/purge.ts';
import { maxPasses, readBack, residueOf, unsettled } from '../work/read-back.ts';
import { runUnits } from '../work/settle.ts';
import { closeTransient, scratchMemory } from '../work/transient.ts';
import type { Context, Group } from './erased.ts';
import { captureAnew, recallGroup, without } from './values.ts';

/** For each store that needs the replay, whether it is from before the first verification, when addresses still counted. */
export type Needs = ReadonlyMap<string, boolean>;

/** Whether a row could be retained for one subject, and deleted for another. */
function crosses(retaining: Rule, deleting: Rule): boolean {
  const wayOf = ({ matches, links }: Rule): string => namesOf([...matches, ...links]).join();
  return overlap(retaining.table, deleting.table) && wayOf(retaining) !== wayOf(deleting);
}

/** Pooling the values of many subjects matches the same rows only if each row is found through one identifier. */
export function isPoolable({ rules, model, pinned, leansOnStoredKeys }: Plan): boolean {
  const selections = [...rules.map((rule) => lineage(rule)), ...model.identifiers.map((source) => [source])];
  const isSimple = selections.every(
    (chain) => chain.flatMap(identifiersOf).length === 1 && !chain.some(({ where }) => where?.identifiers.length),
  );
  const { retain = [], delete: deleting = [] } = Object.groupBy(rules, ({ action }) => action);
  const isCrossed = retain.some((one) => deleting.some((other) => crosses(one, other)));
  return isSimple && !isCrossed && !rules.some(isDecided) && pinned.size === 0 && !leansOnStoredKeys;
}

export const onHold: Blocker = { code: 'on_hold', message: 'The subject is on hold. Replay again once it is lifted.' };

/** A hold that comes after the page was read must spare the subject's stored objects too, which no row may name. */
function stoppingAtHolds(checkpoint: Checkpoint, group: Group): Checkpoint {
  const keys = new Set(group.map(({ subjectKey }) => subjectKey));
  return async (journalled) => {
    const held = await checkpoint(journalled);
    if (held.some(({ identifier, value }) => identifier === 'subject' && keys.has(value))) throw new Blocked(onHold);
    return held;
  };
}

function jobFor(context: Context, group: Group, knowledge: Knowledge): Job {
  const { session, markKey, checkpoint, all } = context;
  const only = group.length === 1 ? group[0] : undefined;
  // The same for each try, so that a retry shuts out the attempt that broke off, and keeps its counts.
  const id = hash('sha256', `replay ${group.map(({ caseId }) => caseId).join()}`).slice(0, 32);
  return new Job(session, {
    markKey,
    checkpoint: stoppingAtHolds(checkpoint, group),
    knowledge,
    plan: session.plan,
    subjectId: only?.subjectId ?? id,
    executionId: id,
    transient: true,
    // Traffic waits for a replay after a restore, and each batch recounts the same totals again. `all` runs beside traffic.
    batchScale: all ? 1 : 20,
    rulings: only?.rulings ?? [],
    memory: only && !all ? only.memory : scratchMemory(),
    recapture: (known) => captureAnew(context, group, known),
  });
}

async function eraseUntilClean(job: Job, store: string): Promise<void> {
  const { plan } = job.terms;
  const all = plan.units.filter(({ operations }) => operations[0].rule.store === store);
  await decide(
    job,
    plan.rules.filter((rule) => rule.store === store && (isDecided(rule) || plan.pinned.has(rule))),
  );
  let units: readonly Unit[] = all;
  for (let pass = 1; ; pass++) {
    await runUnits(job, units);
    await job.recapture();
    const reading = await readBack(job, all);
    if (residueOf(reading).length === 0) return;
    if (pass >= maxPasses) throw unsettled(reading);
    if (reading.places.length > 0) for await (const page of storedPlaces(job)) await purgePlaces(job, page);
    units = withPredecessors(plan, reading.units);
  }
}

/** For bytes that came back without their rows. */
async function purgeStoredPlaces({ pagesOf }: Context, group: Group, job: Job): Promise<void> {
  const caseIds = group.map(({ caseId }) => caseId);
  const pages = storedPlaces(job, { pages: (topic) => pagesOf(caseIds, topic) });
  for await (const page of mergedPlaces(pages)) await purgePlaces(job, page);
}

/** Erases the group's subjects from each store that needs it. It throws whatever blocks any one of them. */
export async function replayTogether(context: Context, group: Group, needs: Needs): Promise<void> {
  const { session, counts, all } = context;
  const addressesCount = needs.values().some(Boolean);
  const known = await captureAnew(context, group, recallGroup(context, group, addressesCount));
  const changed = addressesCount && !all ? [] : session.plan.rules.map(({ table }) => table);
  const unmet = await preconditions(session, { plan: session.plan, ...known }, changed);
  if (unmet.length > 0) throw new Blocked(...unmet);
  const addresses = (): Group[number]['values'] =>
    group.flatMap(({ values }) => values.filter(({ kind }) => kind !== 'id'));
  for (const [store, countHere] of needs) {
    const job = jobFor(context, group, addressesCount && !countHere ? without(known, addresses()) : known);
    try {
      await eraseUntilClean(job, store);
      if (store === [...needs.keys()].at(-1)) await purgeStoredPlaces(context, group, job);
    } catch (error) {
      if (isAboutSubjects(explained(error, 'the replay'))) counts.push(...(await closeTransient(job)));
      throw error;
    }
    counts.push(...(await closeTransient(job)));
  }
}

/** Whether it may lie with some of the subjects alone, so that the others can go on. */
export function isAboutSubjects(error: unknown): error is Blocked {
  return (
    error instanceof Blocked &&
    error.blockers.every(({ code }) => code !== 'store_unavailable' && code !== 'inventory_drift')
  );
}
