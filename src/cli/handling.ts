import { setTimeout as sleep } from 'node:timers/promises';
import { parse } from 'yaml';
import type { Handling, Proposal, Receipt } from '../api/schemas/handling.ts';
import { path, request } from './client.ts';
import { readText } from './files.ts';
import { paragraphs, print, type Output } from './output.ts';

const base = '/admin/privacy-system-handling';
const reviewTries = 10;

export async function propose(caseId: string, options: Output & { tasks: string; reason: string }): Promise<void> {
  const tasks: unknown = parse(await readText(options.tasks), { merge: true });
  const { case: of } = await request<Handling>('operator', base + path`/cases/${caseId}`);
  if (!of.executionId) throw new Error('The case has no execution yet. A second person must approve its plan.');
  const body = {
    id: crypto.randomUUID(),
    executionId: of.executionId,
    caseRevision: of.revision,
    reason: options.reason,
    tasks,
  };
  const proposal = await request<Proposal>('operator', base + path`/cases/${caseId}`, body);
  print(
    options,
    proposal,
    `Proposed, with the manifest ${proposal.manifestChecksum}.\nA second person reads it with: quietus cases manifest ${caseId}`,
  );
}

async function pendingProposal(caseId: string, checksum?: string): Promise<Proposal> {
  const { proposals } = await request<Handling>('reviewer', base + path`/cases/${caseId}`);
  const proposal = checksum ? proposals.find(({ manifestChecksum }) => manifestChecksum === checksum) : proposals[0];
  if (!proposal) throw new Error(`The case has no proposal${checksum ? ' with that checksum' : ''}.`);
  return proposal;
}

export async function manifest(caseId: string, output: Output): Promise<void> {
  const proposal = await pendingProposal(caseId);
  const summary = `${proposal.proposer.name}'s proposal is ${proposal.status}. Its checksum is ${proposal.manifestChecksum}.`;
  print(output, proposal, paragraphs(proposal.manifest, summary));
}

export async function review(
  caseId: string,
  options: Output & { checksum: string; decision: string; reason: string },
): Promise<void> {
  const { checksum: manifestChecksum, decision, reason } = options;
  const { id } = await pendingProposal(caseId, manifestChecksum);
  for (let tries = 0; tries < reviewTries; tries++) {
    const answer = await request<Receipt | { status: 'pending' }>('reviewer', base + path`/${id}/review`, {
      manifestChecksum,
      decision,
      reason,
    });
    if ('outcome' in answer) {
      const isOurs =
        answer.caseId === caseId.toLowerCase() &&
        answer.proposalId === id &&
        answer.manifestChecksum === manifestChecksum;
      if (!isOurs) throw new Error('The receipt is for something other than what was reviewed.');
      return print(
        options,
        answer,
        answer.outcome === 'accepted'
          ? paragraphs(`Case ${caseId} is completed.`, answer.meaning)
          : 'The proposal is rejected.',
      );
    }
    await sleep(1000);
  }
  throw new Error('No worker has settled the review yet. Run the same command again to learn its outcome.');
}
