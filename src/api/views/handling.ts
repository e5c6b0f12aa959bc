import type { Staff } from '../../auth/staff.ts';
import { inventoryById } from '../../cases/inventories.ts';
import { getCase } from '../../cases/read-case.ts';
import type { Control, Row } from '../../control/control.ts';
import { refusalCodes, type RefusalCode } from '../../control/refusal-codes.ts';
import { eligibilityOf, proposalsOf, type Proposal as StoredProposal } from '../../handling/proposals.ts';
import { parseDuration } from '../../inventory/duration.ts';
import { handlingDomains, type Inventory } from '../../inventory/format.ts';
import { receipt, type Handling, type Proposal, type Task } from '../schemas/handling.ts';
import { caseSummaryView } from './case-summary.ts';
import { iso, staffNames, type Names } from './common.ts';

export function proposalView({ review, ...proposal }: StoredProposal, of: Row<'Case'>, names: Names): Proposal {
  // From the manifest, so that what is shown is what the checksum covers.
  const { tasks } = JSON.parse(proposal.manifest) as { tasks: Task[] };
  const final = review && receipt.parse(review.receipt);
  return {
    ...proposal,
    status: final?.outcome ?? (of.proposalId === proposal.id ? 'pending' : 'superseded'),
    proposer: names(proposal.proposerId),
    tasks: tasks.toSorted((a, b) => handlingDomains.indexOf(a.domain) - handlingDomains.indexOf(b.domain)),
    createdAt: iso(proposal.createdAt),
    reviewer: names(review?.reviewerId ?? null),
    receipt: final,
  };
}

function verdict(...codes: (RefusalCode | false)[]): Handling['eligibility']['propose'] {
  const reasons = [...new Set(codes)]
    .filter((code) => code !== false)
    .map((code) => ({ code, message: refusalCodes[code][1], remedy: refusalCodes[code][2] }));
  return { eligible: reasons.length === 0, reasons };
}

function defaultsOf({ handling }: Inventory): Handling['defaults'] {
  const today = Temporal.Now.zonedDateTimeISO('UTC').startOfDay();
  return handlingDomains.map((domain) => {
    const { reviewAfter, ...references } = handling?.[domain] ?? {};
    return {
      domain,
      ...references,
      reviewBy: reviewAfter && today.add(parseDuration(reviewAfter)).toInstant().toString(),
    };
  });
}

export async function handlingView(control: Control, caseId: string, staff: Staff): Promise<Handling> {
  const of = await getCase(control, caseId);
  const [names, proposals, { meaning, propose, complete }, inventory] = await Promise.all([
    staffNames(control),
    proposalsOf(control, caseId),
    eligibilityOf(control, caseId, staff.id),
    inventoryById(control, of.inventoryId),
  ]);
  const pending = proposals.find(({ id }) => id === of.proposalId);
  const mayNotReview = [
    of.closedAt !== null && 'case_closed',
    !pending && 'no_proposal',
    pending?.proposerId === staff.id && 'reviewer_is_proposer',
    !staff.capabilities.includes('review') && 'not_permitted',
  ] as const;
  return {
    case: caseSummaryView(control.keys, of, names),
    eligibility: {
      propose: verdict(!staff.capabilities.includes('operate') && 'not_permitted', ...propose),
      complete: verdict(...mayNotReview, ...(of.closedAt ? [] : complete)),
      reject: verdict(...mayNotReview),
    },
    defaults: defaultsOf(inventory),
    meaning,
    proposals: proposals.map((proposal) => proposalView(proposal, of, names)),
  };
}
