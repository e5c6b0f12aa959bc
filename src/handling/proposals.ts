import { refuseCaseAddresses } from '../cases/free-text.ts';
import { getCase } from '../cases/read-case.ts';
import type { Actor, Services } from '../cases/services.ts';
import type { Control, Row } from '../control/control.ts';
import type { RefusalCode } from '../control/refusal-codes.ts';
import { Refusal } from '../control/refusal.ts';
import { fenced } from './fenced.ts';

export interface ProposalRequest {
  readonly id: string;
  readonly executionId: string;
  readonly caseRevision: number;
  readonly reason: string;
  readonly tasks: readonly Readonly<Record<string, string>>[];
}

export type Proposal = Row<'Proposal'> & { review: Row<'Review'> | null };

export interface Eligibility {
  readonly meaning: string;
  readonly propose: RefusalCode[];
  readonly complete: RefusalCode[];
}

/** Returns false for an exact retry. */
export async function proposeHandling(
  services: Services,
  by: Actor,
  caseId: string,
  request: ProposalRequest,
): Promise<boolean> {
  const { control } = services;
  const { id, executionId, caseRevision, reason, tasks } = request;
  const args = { ...by, case: caseId, proposal: id, execution: executionId, caseRevision, reason, tasks };
  if (await control.call<boolean>('check_proposal', args)) return false;
  await refuseCaseAddresses(control, caseId, [reason, ...tasks.flatMap((task) => Object.values(task))]);

  const outcome = await fenced(services, await getCase(control, caseId), (residue) =>
    control.call<'created' | 'repeated' | 'records_recreated'>('propose_handling', { ...args, residue }),
  );
  if (outcome === 'records_recreated') throw new Refusal(outcome);
  return outcome === 'created';
}

export async function getProposal({ models }: Control, id: string): Promise<Proposal> {
  const proposal = await models.Proposal.include('review').first({ id });
  if (!proposal) throw new Refusal('proposal_not_found');
  return proposal;
}

export async function proposalsOf({ models }: Control, caseId: string): Promise<Proposal[]> {
  return await models.Proposal.include('review')
    .where({ caseId })
    .orderBy((proposal) => proposal.createdAt.desc())
    .limit(50)
    .all();
}

export function eligibilityOf({ call }: Control, caseId: string, actor: string | null): Promise<Eligibility> {
  return call('eligibility', { actor, case: caseId });
}
