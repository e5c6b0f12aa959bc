import type { Handling, Proposal } from '../../api/schemas/handling.ts';
import { digestOfText } from './digest.ts';
import type { Verdict } from './obstacles.tsx';
import type { Reviewed } from './send.ts';

/** The parts of a manifest that the review sets out. */
interface Manifest {
  meaning: string;
  ownedExecution: {
    caseId: string;
    identity: { method: string; reference: string; vouchedBy: string };
    inventoryChecksum: string;
    execution: { number: number; verifiedAt: string };
    scopes: { rules: { action: string; rows: number }[] }[];
    rulings: { kind: string; decision: string; reason: string }[];
  };
}

export interface Signable extends Reviewed {
  readonly manifest: Manifest;
  readonly complete: Verdict;
  readonly reject: Verdict;
}

const notItsManifest: Verdict = {
  eligible: false,
  reasons: [
    {
      code: 'checksum_mismatch',
      message: 'The manifest does not match its checksum or its case.',
      remedy: 'Load the page again, and tell whoever runs Quietus if that does not help.',
    },
  ],
};

/** The browser computes the checksum itself, so that what is signed is the text that is shown. */
export function signable({ case: of, eligibility }: Handling, proposal: Proposal): Signable {
  const manifest = JSON.parse(proposal.manifest) as Manifest;
  const isIntact =
    digestOfText(proposal.manifest) === proposal.manifestChecksum && manifest.ownedExecution.caseId === of.id;
  const { complete, reject } = isIntact ? eligibility : { complete: notItsManifest, reject: notItsManifest };
  return { case: of, proposal, manifest, complete, reject };
}

/** Proposals that state the same thing, the largest group first. */
export function groupByStatement(all: readonly Signable[]): Signable[][] {
  const groups = Map.groupBy(all, ({ proposal: { tasks, reason, proposer } }) =>
    JSON.stringify([tasks, reason, proposer.id]),
  );
  return [...groups.values()].toSorted((one, other) => other.length - one.length);
}
