import { refuseCaseAddresses } from '../cases/free-text.ts';
import { getCase } from '../cases/read-case.ts';
import { Stopped } from '../cases/run.ts';
import type { Actor, Services } from '../cases/services.ts';
import type { Changes } from '../control/changes.ts';
import type { Control, Row } from '../control/control.ts';
import { Refusal, refusalCode } from '../control/refusal.ts';
import type { Residue } from '../erasure/run.ts';
import { fenced } from './fenced.ts';
import { getProposal } from './proposals.ts';

export interface ReviewRequest {
  readonly manifestChecksum: string;
  readonly decision: Row<'Review'>['decision'];
  readonly reason: string;
}

export type Attempt = Row<'ReviewAttempt'>;

async function getAttempt({ models }: Control, id: string): Promise<Attempt> {
  const attempt = await models.ReviewAttempt.first({ id });
  if (!attempt) throw new Refusal('not_found');
  return attempt;
}

/** Records the decision. While its outcome is null, the case's workflow must be signalled with its ID. */
export async function requestReview(
  control: Control,
  by: Actor,
  proposalId: string,
  request: ReviewRequest,
): Promise<Attempt> {
  const { caseId } = await getProposal(control, proposalId);
  await refuseCaseAddresses(control, caseId, [request.reason]);
  return getAttempt(control, await control.call('request_review', { ...by, proposal: proposalId, ...request }));
}

/** Waits for the workflow. Resolves to the final review, or to null if there is none yet, and throws a refusal. */
export async function awaitReview(
  control: Control,
  changes: Changes,
  { id }: Attempt,
  patienceMs: number,
): Promise<Row<'Review'> | null> {
  const { outcome, refusal } = await changes.until(
    id,
    patienceMs,
    () => getAttempt(control, id),
    (seen) => seen.outcome !== null,
  );
  if (outcome !== 'refused') return control.models.Review.first({ attemptId: id });
  await control.call('report_refusal', { attempt: id });
  throw new Refusal(refusalCode.parse(refusal));
}

/** The one transaction that holds the accepted handling, the case's completion, its event and its audit entry. */
async function settle({ prisma }: Control, { id, caseId }: Attempt, residue: Residue[] | null): Promise<void> {
  await prisma.transaction(async (tx) => {
    await tx.execute(
      tx.raw.sql`SELECT control.settle_review(${caseId}::uuid, ${id}::uuid, ${JSON.stringify(residue)}::jsonb)`
        .affectedCount()
        .build(),
    );
  });
}

/** Settles an attempt once, and says how. An ID that the API did not record for this case settles nothing. */
export async function settleReview(services: Services, caseId: string, attemptId: string): Promise<string> {
  const { control } = services;
  const attempt = await control.models.ReviewAttempt.first({ id: attemptId, caseId });
  if (!attempt) return 'ignored';
  if (attempt.outcome) return attempt.outcome;

  const of = await getCase(control, caseId);
  // A rejection needs no store. Nor does a completion that SQL will refuse, and it accepts none without their answer.
  if (attempt.decision === 'reject' || of.status !== 'awaiting_review') await settle(control, attempt, null);
  else {
    const onTurn = async (): Promise<void> => {
      if ((await getAttempt(control, attemptId)).outcome) throw new Stopped();
    };
    await fenced(services, of, (residue) => settle(control, attempt, residue), onTurn).catch((error: unknown) => {
      if (error instanceof Stopped) return undefined;
      if (!(error instanceof Refusal)) throw error;
      return control.call('refuse_review', { case: caseId, attempt: attemptId, refusal: error.code });
    });
  }
  const { outcome, refusal } = await getAttempt(control, attemptId);
  return refusal ? `refused: ${refusal}` : String(outcome);
}
