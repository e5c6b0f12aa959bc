import type { CaseSummary } from '../../api/schemas/cases.ts';
import type { BulkProposal, BulkReview } from '../../api/schemas/bulk.ts';
import type { Handling, Proposal, Receipt } from '../../api/schemas/handling.ts';
import { batchSize, mismatch, sendInBatches, type Answer } from '../api/bulk.ts';
import type { Fault } from '../api/client.ts';
import { attemptKey, tasksOf, type Draft } from './draft.ts';

export type Decision = Receipt['decision'];
type OnProgress = (done: number) => void;

export interface Outcome {
  readonly case: CaseSummary;
  readonly fault?: Fault;
  readonly receipt?: Receipt;
}

export interface Reviewed {
  readonly case: CaseSummary;
  readonly proposal: Proposal;
}

const reviewPatienceMs = 45_000;
const pauseMs = 1000;

const undecided: Fault = {
  code: 'pending',
  detail: 'Your decision is recorded, but no worker has settled it yet.',
  remedy: 'Look at the case again shortly. A decision that is not settled within five minutes is dropped.',
};

const notSent: Fault = {
  code: 'not_sent',
  detail: 'Your decision was not sent, since the earlier ones are still unsettled.',
  remedy: 'Review it again once they are.',
};

export async function sendProposals(
  draft: Draft,
  handlings: readonly Handling[],
  onProgress: OnProgress,
): Promise<Outcome[]> {
  const items = handlings.map((handling) => ({ id: draft.sentAs[attemptKey(handling)]!, case: handling.case }));
  const bodyOf = (batch: typeof items): BulkProposal => ({
    reason: draft.reason,
    tasks: tasksOf(draft),
    proposals: batch.map(({ id, case: of }) => ({
      id,
      caseId: of.id,
      executionId: of.executionId!,
      caseRevision: of.revision,
    })),
  });
  const answers = await sendInBatches<(typeof items)[number], Pick<Proposal, 'caseId'>>(
    'propose',
    items,
    bodyOf,
    onProgress,
  );
  return answers.map(({ item, value, fault }) => ({
    case: item.case,
    fault: fault ?? (value?.caseId === item.case.id ? undefined : mismatch),
  }));
}

export function isReceiptFor(receipt: Receipt, { case: of, proposal }: Reviewed): boolean {
  return (
    receipt.caseId === of.id &&
    receipt.proposalId === proposal.id &&
    receipt.manifestChecksum === proposal.manifestChecksum
  );
}

type ReviewAnswer = Answer<Reviewed & { id: string }, Receipt | 'pending'>;

function outcomeOf({ item, value, fault }: ReviewAnswer, decision: Decision): Outcome {
  if (value === 'pending') return { case: item.case, fault: undecided };
  const expected = decision === 'reject' ? 'rejected' : 'accepted';
  const matches = value && isReceiptFor(value, item) && value.decision === decision && value.outcome === expected;
  return matches ? { case: item.case, receipt: value } : { case: item.case, fault: fault ?? mismatch };
}

/**
 * Keeps one batch under way at a time, so that no decision grows old in a backlog, and goes on while any are settled.
 * The identical request is the same attempt.
 */
export async function sendReviews(
  reviewed: readonly Reviewed[],
  { decision, reason }: Omit<BulkReview, 'proposals'>,
  onProgress: OnProgress,
): Promise<Outcome[]> {
  const bodyOf = (batch: Reviewed[]): BulkReview => ({
    decision,
    reason,
    proposals: batch.map(({ proposal: { id, manifestChecksum } }) => ({ id, manifestChecksum })),
  });
  const items = reviewed.map((one) => ({ ...one, id: one.proposal.id }));
  const answers = new Map<string, ReviewAnswer>(items.map((item) => [item.id, { item, fault: notSent }]));
  let waiting = items;
  for (let movedAt = performance.now(); waiting.length > 0 && performance.now() - movedAt < reviewPatienceMs;) {
    onProgress(items.length - waiting.length);
    const latest: ReviewAnswer[] = await sendInBatches('review', waiting.slice(0, batchSize), bodyOf);
    for (const answer of latest) answers.set(answer.item.id, answer);
    const pending = latest.filter(({ value }) => value === 'pending').map(({ item }) => item);
    waiting = [...pending, ...waiting.slice(batchSize)];
    if (pending.length < latest.length) movedAt = performance.now();
    else await new Promise((resolve) => setTimeout(resolve, pauseMs));
  }
  return [...answers.values()].map((answer) => outcomeOf(answer, decision));
}
