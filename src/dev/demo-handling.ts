import { hash, randomUUID } from 'node:crypto';
import type { Handling, Proposal, Task } from '../api/schemas/handling.ts';
import { callAs, type Call } from './call-api.ts';
import type { PreparedStack } from './stack.ts';

export type Callers = Record<'application' | 'operator' | 'reviewer', Call>;
export type Step = (as: Callers, caseId: string) => Promise<unknown>;

const handlingPath = '/admin/privacy-system-handling';

export function callersOf({ url, env }: PreparedStack): Callers {
  return {
    application: callAs(url, env['QUIETUS_API_KEY']),
    operator: callAs(url, env['QUIETUS_OPERATOR_TOKEN']),
    reviewer: callAs(url, env['QUIETUS_REVIEWER_TOKEN']),
  };
}

export const claim: Step = (as, id) => as.operator(`/admin/cases/${id}/claim`, {});

function taskFrom({ reviewBy, ...prefilled }: Handling['defaults'][number]): Partial<Task> {
  const evidenceRef = `evidence/${prefilled.domain}`;
  const isRetained = prefilled.domain === 'immutable_evidence' || prefilled.domain === 'backups_external';
  return {
    ...prefilled,
    evidenceRef,
    evidenceSha256: hash('sha256', evidenceRef),
    ...(isRetained ? { outcome: 'documented_retention', reviewBy } : { outcome: 'documented_erasure' }),
  };
}

export const propose: Step = async (as, id) => {
  const { case: of, defaults } = await as.operator<Handling>(`${handlingPath}/cases/${id}`);
  return as.operator(`${handlingPath}/cases/${id}`, {
    id: randomUUID(),
    executionId: of.executionId,
    caseRevision: of.revision,
    reason: 'The owner of each system has answered',
    tasks: defaults.map(taskFrom),
  });
};

export const complete: Step = async (as, id) => {
  const { proposals } = await as.reviewer<{ proposals: [Proposal] }>(`${handlingPath}/cases/${id}`);
  const [{ id: proposalId, manifestChecksum }] = proposals;
  const review = { manifestChecksum, decision: 'complete_handling', reason: 'The evidence bears out each task' };
  return as.reviewer(`${handlingPath}/${proposalId}/review`, review);
};
