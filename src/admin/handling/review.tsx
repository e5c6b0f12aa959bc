import { useMemo, type ReactNode } from 'react';
import type { Handling } from '../../api/schemas/handling.ts';
import { mismatch } from '../api/bulk.ts';
import { count } from '../shared/format.ts';
import { FaultNotice, Notice } from '../shared/notice.tsx';
import { Empty } from '../shared/page.tsx';
import { groupByStatement, signable } from './manifest.ts';
import { Obstacle } from './obstacles.tsx';
import { OwnedExecution } from './owned-execution.tsx';
import { ReceiptPanel } from './receipt-panel.tsx';
import { ReviewDecision, type DecisionForm } from './review-decision.tsx';
import { ReviewedCases } from './reviewed-cases.tsx';
import { isReceiptFor } from './send.ts';
import { Statement } from './statement.tsx';
import { pendingProposal } from './use-handlings.ts';

/** A case with nothing left to decide shows its last review, as it was signed. */
function PastReview({ handling }: { handling: Handling }): ReactNode {
  const [proposal] = handling.proposals;
  if (!proposal?.receipt) return <Empty title="No proposal awaits review">The case's operator makes one.</Empty>;
  const signed = signable(handling, proposal);
  if (!isReceiptFor(proposal.receipt, signed)) return <FaultNotice fault={mismatch} />;
  return (
    <>
      <ReceiptPanel receipt={proposal.receipt} />
      <Statement title="The seven tasks" proposal={proposal} />
      <OwnedExecution of={signed} />
    </>
  );
}

function ManyStatements({ groups }: { groups: ReturnType<typeof groupByStatement> }): ReactNode {
  const common = groups[0]?.[0]?.proposal;
  return groups.map((group, index) => {
    const { proposal } = group[0]!;
    const title =
      index === 0
        ? `The seven tasks, for ${count(group.length, 'case')}`
        : `What differs in statement ${index + 1}, for ${count(group.length, 'case')}`;
    return <Statement key={proposal.id} title={title} proposal={proposal} against={index === 0 ? undefined : common} />;
  });
}

export function Review({ handlings, form }: { handlings: Handling[]; form: DecisionForm }): ReactNode {
  const pending = useMemo(
    () =>
      handlings.flatMap((handling) => {
        const proposal = pendingProposal(handling);
        return proposal ? signable(handling, proposal) : [];
      }),
    [handlings],
  );
  const [first] = pending;
  if (!first)
    return handlings.length === 1 ? (
      <PastReview handling={handlings[0]!} />
    ) : (
      <Empty title="None of these cases awaits review" />
    );

  const groups = groupByStatement(pending);
  const gone = handlings.length - pending.length;
  return (
    <>
      {gone > 0 && <Notice tone="info" title={`Left out: ${count(gone, 'case')} with no pending proposal any more`} />}
      {handlings.length === 1 ? (
        <>
          <Obstacle
            title={first.reject.eligible ? 'This proposal can only be rejected' : 'You cannot review this proposal'}
            verdict={first.reject.eligible ? first.complete : first.reject}
          />
          <Statement title="The seven tasks" proposal={first.proposal} />
          <OwnedExecution of={first} />
        </>
      ) : (
        <>
          <ManyStatements groups={groups} />
          <ReviewedCases groups={groups} />
        </>
      )}
      <ReviewDecision pending={pending} isMany={handlings.length > 1} {...form} />
    </>
  );
}
