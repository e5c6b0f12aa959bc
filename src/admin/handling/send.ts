import type { CaseSummary } from '../../api/schemas/cases.ts';
import type { BulkProposal, BulkReview } from '../../api/schemas/bulk.ts';
import type { Handling, Proposal, Receipt } from '../../api/schemas/handling.ts';
import { mismatch, sendInBatches, type Answer } from '../api/bulk.ts';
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

const reviewRounds = 6;

const undecided: Fault = {
  code: 'pending',
  detail: 'Your decision is recorded, but no worker has settled it yet.',
  remedy: 'Look at the case again shortly. A decision that is not settled within five minutes is dropped.',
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

/** Asks again for those that the workflow has not decided yet. The identical request is the same attempt. */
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
  const answers = new Map<string, ReviewAnswer>();
  let waiting = reviewed.map((one) => ({ ...one, id: one.proposal.id }));
  for (let round = 0; round < reviewRounds && waiting.length > 0; round++) {
    const latest: ReviewAnswer[] = await sendInBatches('review', waiting, bodyOf, round === 0 ? onProgress : undefined);
    for (const answer of latest) answers.set(answer.item.id, answer);
    waiting = latest.filter(({ value }) => value === 'pending').map(({ item }) => item);
  }
  return [...answers.values()].map((answer) => outcomeOf(answer, decision));
}
