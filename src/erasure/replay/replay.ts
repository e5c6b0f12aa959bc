import { markVerified, verifiedAmong, withJournals } from '../../stores/postgres/journal.ts';
import type { Blocker } from '../blocked.ts';
import { explained } from '../failures.ts';
import { receiptOf } from '../receipt.ts';
import type { ScopeReceipt } from '../run.ts';
import { inSession, requireFit } from '../session.ts';
import { standingsOf } from '../subject.ts';
import { drift, faultsOf, harmsOf } from '../survey.ts';
import { halves, type Context, type Erased, type Group, type Replay } from './erased.ts';
import { isAboutSubjects, isPoolable, onHold, replayTogether, type Needs } from './group.ts';

export interface ReplayOutcome {
  readonly caseId: string;
  /** `current`: every journal shows it as verified. `reused`: the key is someone else's now, so it was skipped. */
  readonly result: 'current' | 'replayed' | 'reused' | 'blocked';
  readonly blockers?: readonly Blocker[];
}

export interface Replayed {
  readonly outcomes: readonly ReplayOutcome[];
  readonly receipt: readonly ScopeReceipt[];
  /** With any, the known scopes were erased, and the journals still ask for a replay. */
  readonly drift: readonly Blocker[];
}

const ambiguous: Blocker = {
  code: 'subject_ambiguous',
  message:
    'An account has the erased key, and there is no witness to tell whose it is. Replay again with `--confirm` or `--exclude` for this case.',
};

const outcomesOf = (cases: Group, result: ReplayOutcome['result'], blockers?: readonly Blocker[]): ReplayOutcome[] =>
  cases.map(({ caseId }) => ({ caseId, result, blockers }));

/** Halves a group that cannot be done together, until the case at fault stands alone. */
async function replayGroup(context: Context, group: Group, needs: Needs): Promise<ReplayOutcome[]> {
  try {
    await replayTogether(context, group, needs);
    return outcomesOf(group, 'replayed');
  } catch (caught) {
    const error = explained(caught, 'the replay');
    if (!isAboutSubjects(error)) throw error;
    if (group.length === 1) return outcomesOf(group, 'blocked', error.blockers);
    const outcomes: ReplayOutcome[] = [];
    for (const half of halves(group)) outcomes.push(...(await replayGroup(context, half, needs)));
    return outcomes;
  }
}

async function needsOf({ session, all }: Context, cases: Group): Promise<Map<Erased, Needs>> {
  const needs = new Map(cases.map((erased) => [erased, new Map<string, boolean>()]));
  const ids = cases.flatMap(({ executionIds }) => executionIds);
  for (const [store, connection] of session.connections) {
    const verified = all ? new Set() : await verifiedAmong(connection, ids);
    for (const [{ executionIds }, stores] of needs) {
      if (!executionIds.every((id) => verified.has(id))) stores.set(store, !all && !verified.has(executionIds[0]));
    }
  }
  return needs;
}

/** While there is drift the journals go on asking for a replay, since a scope may be missing. */
async function markReplayed({ session }: Context, cases: Group): Promise<void> {
  const ids = faultsOf(session).length > 0 ? [] : cases.flatMap(({ executionIds }) => executionIds);
  for (const connection of ids.length > 0 ? session.connections.values() : [])
    await withJournals([connection], () => markVerified(connection, ids));
}

/** Whose each key is, is read just before the group's turn, since a page of many groups may take minutes. */
async function settleGroup(context: Context, group: Group, needs: Needs): Promise<ReplayOutcome[]> {
  const claims = group.map((erased) => ({ ...erased, wasVerified: true }));
  const standings = await standingsOf(context.session, claims, true);
  const sorted = Object.groupBy(group, ({ isHeld }, at) => (isHeld ? 'held' : standings[at]!));
  const outcomes = [
    ...outcomesOf(sorted.held ?? [], 'blocked', [onHold]),
    ...outcomesOf(sorted.ambiguous ?? [], 'blocked', [ambiguous]),
    ...outcomesOf(sorted.reused ?? [], 'reused'),
    ...(sorted.theirs ? await replayGroup(context, sorted.theirs, needs) : []),
  ];
  const blocked = new Set(outcomes.flatMap(({ caseId, result }) => (result === 'blocked' ? [caseId] : [])));
  await markReplayed(
    context,
    group.filter(({ caseId }) => !blocked.has(caseId)),
  );
  return outcomes;
}

/** Erases a page of the ledger again, many subjects to a statement where the inventory allows it. */
export async function replay(request: Replay, cases: readonly Erased[]): Promise<Replayed> {
  if (cases.length === 0) return { outcomes: [], receipt: [], drift: [] };
  return inSession(request, async (session) => {
    requireFit(session, harmsOf(session));
    const context: Context = { ...request, session, counts: [], added: new Map() };
    const needs = await needsOf(context, cases);
    const { due = [], current = [] } = Object.groupBy(cases, (erased) => (needs.get(erased)!.size ? 'due' : 'current'));
    const pools = isPoolable(session.plan);
    const groups = Map.groupBy(due, (erased) =>
      pools && erased.rulings.every(({ kind }) => kind === 'subject') ? [...needs.get(erased)!].join() : erased.caseId,
    );
    const outcomes = outcomesOf(current, 'current');
    for (const group of groups.values()) outcomes.push(...(await settleGroup(context, group, needs.get(group[0]!)!)));
    return {
      outcomes,
      receipt: receiptOf(request.inventory, context.counts),
      drift: drift(request.inventory, due.length > 0 ? faultsOf(session) : []),
    };
  });
}
