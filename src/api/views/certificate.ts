import type { Case } from '../../cases/read-case.ts';
import type { Services } from '../../cases/services.ts';
import { certificateOf, publicKeys } from '../../certificates/issue.ts';
import { verify } from '../../certificates/jws.ts';
import { getProposal } from '../../handling/proposals.ts';
import { certificate, type Certificate, type SignedCertificate } from '../schemas/certificates.ts';
import { iso, staffNames } from './common.ts';
import { reportView } from './erasure.ts';
import { proposalView } from './handling.ts';

async function statementOf(services: Services, of: Case): Promise<Certificate> {
  const [report, proposal, names] = await Promise.all([
    reportView(services, of),
    getProposal(services.control, of.proposalId!),
    staffNames(services.control),
  ]);
  const { manifestChecksum, proposer, reviewer, tasks, receipt } = proposalView(proposal, of, names);
  // The schema drops every field that it does not name, and so all free text.
  return certificate.parse({
    ...report,
    version: 1,
    caseId: of.id,
    followsCaseId: of.followsId,
    regulation: of.regulation,
    deadline: iso(of.deadline),
    readBackAt: iso(of.executions.at(-1)!.verifiedAt),
    completedAt: iso(of.closedAt),
    manifestChecksum,
    outcomes: tasks,
    proposer,
    reviewer,
    meaning: receipt!.meaning,
  });
}

export async function certificateView(services: Services, caseId: string): Promise<SignedCertificate> {
  const jws = await certificateOf(services.control, caseId, (of) => statementOf(services, of));
  // Read back through its signature, so that what is displayed is what was signed.
  const { keyId, payload } = await verify(jws, await publicKeys(services.control));
  return { jws, keyId, certificate: payload as Certificate };
}
