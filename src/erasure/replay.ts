import { hash, randomUUID } from 'node:crypto';
import { identifiersOf, lineage } from '../inventory/model.ts';
import { markVerified, verifiedAmong, withJournals, type Count } from '../stores/postgres/journal.ts';
import { Blocked, type Blocker } from './blocked.ts';
import { capture, knowledgeOf, type Knowledge } from './capture.ts';
import { explained } from './failures.ts';
import { preconditions } from './obstacles.ts';
import { withPredecessors, type Plan, type Unit } from './plan/plan.ts';
import { receiptOf } from './receipt.ts';
import type { Captured, Checkpoint, Run, ScopeReceipt, Site } from './run.ts';
import { inSession, requireFit, type Session } from './session.ts';
import type { Values } from './statements/frame.ts';
import { isDecided } from './statements/matching.ts';
import { ambiguity, standingsOf } from './subject.ts';
import { drift, faultsOf, harmsOf } from './survey.ts';
import { decide } from './work/decide.ts';
import { Job } from './work/job.ts';
import { mergedPlaces, purgeStored, storedPlaces } from './work/purge.ts';
import { maxPasses, readBack, residueOf, unsettled } from './work/read-back.ts';
import { runUnits } from './work/settle.ts';
import { closeTransient, scratchMemory } from './work/transient.ts';

/** A case in the ledger. The caller leaves out those on hold. */
export interface Erased extends Pick<Run, 'caseId' | 'subjectKey' | 'isWitness' | 'witnessColumns' | 'rulings'> {
  /** Its verified executions, oldest first. */
  readonly executionIds: readonly string[];
  /** All that is still stored, addresses included. */
  readonly values: readonly Captured[];
  readonly memory: Omit<Run['memory'], 'values'>;
}

export interface Replay extends Site {
  /** Ignore the journals, and use only IDs and stored object keys. */
  readonly all: boolean;
  readonly checkpoint: Checkpoint;
  /** The pages of one topic, for many cases at once. */
  readonly pagesOf: (caseIds: readonly string[], topic: string) => AsyncIterable<string>;
}

export type ReplayOutcome =
  /** `current`: every journal shows it as verified. `reused`: the key is someone else's now, so it was skipped. */
  | { readonly caseId: string; readonly result: 'current' | 'replayed' | 'reused' }
  | { readonly caseId: string; readonly result: 'blocked'; readonly blockers: readonly Blocker[] };

/** For each store that needs the replay, whether it is from before the first verification, when addresses still counted. */
type Needs = ReadonlyMap<string, boolean>;

interface Context extends Replay {
  readonly session: Session;
  readonly counts: Count[];
}

/** The subjects cannot be told apart in one statement. */
class Inseparable extends Error {}

/** Pooling the values of many subjects matches the same rows only if each row is found through one identifier. */
function isPoolable({ rules, model, pinned, leansOnStoredKeys }: Plan): boolean {
  const selections = [...rules.map((rule) => lineage(rule)), ...model.identifiers.map((source) => [source])];
  const isSimple = selections.every(
    (chain) => chain.flatMap(identifiersOf).length === 1 && !chain.some(({ where }) => where?.identifiers.length),
  );
  return isSimple && !rules.some(isDecided) && pinned.size === 0 && !leansOnStoredKeys;
}

/** Moves addresses and handles aside, except those in `evidence`. */
function narrowed(
  context: Context,
  { values, setAside }: Knowledge,
  evidence: (identifier: string, value: string) => boolean,
): Knowledge {
  const isId = (name: string): boolean => (context.inventory.identifiers?.[name]?.kind ?? 'id') === 'id';
  const pick = (wanted: boolean): Values =>
    new Map(
      [...values].map(([name, all]) => [name, all.filter((value) => (isId(name) || evidence(name, value)) === wanted)]),
    );
  const aside = pick(false);
  return {
    values: pick(true),
    setAside: new Map(
      [...new Set([...aside.keys(), ...setAside.keys()])].map((name) => [
        name,
        [...(aside.get(name) ?? []), ...(setAside.get(name) ?? [])],
      ]),
    ),
  };
}

/** A value that another account holds now is set aside, and blocks nothing. */
async function captureAnew(context: Context, group: readonly Erased[], known: Knowledge): Promise<Knowledge> {
  const [only] = group;
  const found = await capture(context.session, known, { rulings: only!.rulings });
  const fresh = found.fresh.filter(({ kind }) => kind === 'id' || !context.all);
  if (fresh.length > 0 && group.length > 1) throw new Inseparable();
  if (fresh.length > 0) await only!.memory.addValues(fresh);
  return found;
}

/** The same for each replay of the case, so that one which broke off is carried on. */
const replayIdOf = (caseId: string): string => hash('sha256', `replay ${caseId}`).slice(0, 32);

function jobFor(
  context: Context,
  group: readonly Erased[],
  knowledge: Knowledge,
  wanted: (known: Knowledge) => Knowledge,
): Job {
  const { session, markKey, checkpoint, all } = context;
  const only = group.length === 1 ? group[0] : undefined;
  const id = only ? replayIdOf(only.caseId) : randomUUID();
  let known = knowledge;
  return new Job(session, {
    markKey,
    checkpoint,
    plan: session.plan,
    knowledge: wanted(knowledge),
    caseId: only?.caseId ?? id,
    executionId: id,
    transient: true,
    rulings: only?.rulings ?? [],
    memory: only && !all ? only.memory : scratchMemory(),
    recapture: async () => wanted((known = await captureAnew(context, group, known))),
  });
}

async function eraseUntilClean(job: Job, all: readonly Unit[]): Promise<void> {
  let units = all;
  for (let pass = 1; ; pass++) {
    await runUnits(job, units);
    await job.recapture();
    const reading = await readBack(job, all);
    if (residueOf(reading).length === 0) return;
    if (pass >= maxPasses) throw unsettled(reading);
    if (reading.places.length > 0)
      for await (const page of storedPlaces(job.terms.memory)) await purgeStored(job, page);
    units = withPredecessors(job.terms.plan, reading.units);
  }
}

async function replayTogether(context: Context, group: readonly Erased[], needs: Needs): Promise<void> {
  const { session, counts } = context;
  const keys = group.map(({ subjectKey }) => subjectKey);
  const stored = group.flatMap(({ values }) => values);
  const usable = needs.values().some(Boolean) ? stored : stored.filter(({ kind }) => kind === 'id');
  const { values, setAside } = await captureAnew(context, group, knowledgeOf(usable, group[0]!.rulings, keys));
  const unmet = await preconditions(session, { plan: session.plan, values }, false);
  if (unmet.length > 0) throw new Blocked(...unmet);
  const old = new Set(usable.map(({ identifier, value }) => `${identifier} ${value}`));
  const known = { values, setAside };
  for (const [store, addressesCount] of needs) {
    const wanted = (knowledge: Knowledge): Knowledge =>
      narrowed(context, knowledge, (name, value) => !context.all && (addressesCount || !old.has(`${name} ${value}`)));
    const job = jobFor(context, group, known, wanted);
    await decide(
      job,
      session.plan.rules.filter((rule) => rule.store === store),
    );
    await eraseUntilClean(
      job,
      session.plan.units.filter(({ operations }) => operations[0].rule.store === store),
    );
    if (store === [...needs.keys()].at(-1)) {
      const pages = storedPlaces({
        pages: (topic) =>
          context.pagesOf(
            group.map(({ caseId }) => caseId),
            topic,
          ),
      });
      for await (const page of mergedPlaces(pages)) await purgeStored(job, page);
    }
    counts.push(...(await closeTransient(job)));
  }
}

/** Halves a group that cannot be done together, until the case at fault stands alone. */
async function replayGroup(context: Context, group: readonly Erased[], needs: Needs): Promise<ReplayOutcome[]> {
  try {
    await replayTogether(context, group, needs);
    const blockers = drift(context.inventory, faultsOf(context.session));
    return group.map(({ caseId }) =>
      blockers.length > 0 ? { caseId, result: 'blocked', blockers } : { caseId, result: 'replayed' },
    );
  } catch (caught) {
    const error = explained(caught, 'the replay');
    const blockers = error instanceof Blocked ? error.blockers : [];
    if (
      !(error instanceof Inseparable) &&
      (blockers.length === 0 || blockers.some(({ code }) => code === 'store_unavailable'))
    )
      throw error;
    if (group.length === 1) return [{ caseId: group[0]!.caseId, result: 'blocked', blockers }];
    const half = Math.ceil(group.length / 2);
    return [
      ...(await replayGroup(context, group.slice(0, half), needs)),
      ...(await replayGroup(context, group.slice(half), needs)),
    ];
  }
}

async function needsOf({ session, all }: Context, cases: readonly Erased[]): Promise<Map<Erased, Needs>> {
  const needs = new Map(cases.map((erased) => [erased, new Map<string, boolean>()]));
  for (const [store, connection] of session.connections) {
    const verified = all
      ? new Set()
      : await verifiedAmong(
          connection,
          cases.flatMap(({ executionIds }) => executionIds),
        );
    for (const [{ executionIds }, stores] of needs) {
      if (!executionIds.every((id) => verified.has(id))) stores.set(store, !all && !verified.has(executionIds[0]));
    }
  }
  return needs;
}

async function markReplayed({ session }: Context, cases: readonly Erased[]): Promise<void> {
  const ids = cases.flatMap(({ executionIds }) => executionIds);
  for (const connection of ids.length > 0 ? session.connections.values() : [])
    await withJournals([connection], () => markVerified(connection, ids));
}

/** Erases a page of the ledger again, many subjects to a statement where the inventory allows it. */
export function replay(
  request: Replay,
  cases: readonly Erased[],
): Promise<{ outcomes: ReplayOutcome[]; receipt: ScopeReceipt[] }> {
  return inSession(request, async (session) => {
    requireFit(session, harmsOf(session));
    const context: Context = { ...request, session, counts: [] };
    const needs = await needsOf(context, cases);
    const due = cases.filter((erased) => needs.get(erased)!.size > 0);
    const standings = await standingsOf(
      session,
      due.map((erased) => ({ ...erased, wasVerified: true })),
      true,
    );
    const { theirs = [], reused = [], ambiguous = [] } = Object.groupBy(due, (_, at) => standings[at]!);
    const outcomes: ReplayOutcome[] = [
      ...cases
        .filter((erased) => needs.get(erased)!.size === 0)
        .map(({ caseId }) => ({ caseId, result: 'current' as const })),
      ...reused.map(({ caseId }) => ({ caseId, result: 'reused' as const })),
      ...ambiguous.map(({ caseId }) => ({ caseId, result: 'blocked' as const, blockers: ambiguity().blockers })),
    ];
    const pools = isPoolable(session.plan);
    const groups = Map.groupBy(theirs, (erased) =>
      pools && erased.rulings.length === 0 ? JSON.stringify([...needs.get(erased)!]) : erased.caseId,
    );
    for (const group of groups.values()) outcomes.push(...(await replayGroup(context, group, needs.get(group[0]!)!)));
    const done = new Set(outcomes.filter(({ result }) => result !== 'blocked').map(({ caseId }) => caseId));
    await markReplayed(
      context,
      due.filter(({ caseId }) => done.has(caseId)),
    );
    return { outcomes, receipt: receiptOf(request.inventory, context.counts) };
  });
}
