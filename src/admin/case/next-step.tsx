import { Button } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { CaseDetail } from '../../api/schemas/cases.ts';
import { moment } from '../shared/format.ts';
import { Notice } from '../shared/notice.tsx';
import { statusTones } from '../shared/tag.tsx';
import { useStaff } from '../shell/staff.ts';
import type { CaseProps } from './commands.ts';

function stepOf(of: CaseDetail): [title: string, explanation: string] | undefined {
  const { status, assignee, identity } = of;
  if (status === 'blocked') return undefined;
  if (status === 'completed') return ['Completed', 'An independent reviewer accepted its handling.'];
  if (status === 'cancelled') return ['Cancelled', 'Nothing was erased, and what had been captured is shredded.'];
  if (status === 'erasing') return ['Erasing', 'Nobody needs to act. This page follows the progress.'];
  if (status === 'scheduled')
    return [`Starts on ${moment(of.notBefore ?? of.receivedAt)}`, 'Until then it can be cancelled.'];
  if (!assignee) return ['Next: an operator claims it', 'Whoever claims it answers for it until it is reviewed.'];
  if (!identity)
    return [
      'Next: record the identity evidence',
      `${assignee.name} says how the requester showed that the account is theirs.`,
    ];
  if (status === 'awaiting_approval')
    return [
      'Next: a second person approves the plan',
      'Nothing is erased until a reviewer has checked the identity evidence and the plan below.',
    ];
  if (!identity.verifiedAt)
    return ['Next: a second person verifies the identity evidence', 'It was corrected after the execution.'];
  if (of.proposalId) return ['Next: an independent review', 'A reviewer completes the case, or rejects the proposal.'];
  return [
    'Next: propose the handling',
    `Every scope is erased and read back. ${assignee.name} now accounts for the seven other domains.`,
  ];
}

export function NextStep({ of }: CaseProps): ReactNode {
  const { id, can } = useStaff();
  const step = stepOf(of);
  const mayPropose = can('operate') && of.assignee?.id === id && of.status === 'awaiting_review';
  const mayReview = can('review') && !of.closedAt && of.assignee?.id !== id;
  const actions = (
    <>
      {mayPropose && (
        <Button component={Link} to="propose" variant={of.proposalId ? 'default' : 'filled'}>
          {of.proposalId ? 'Propose again' : 'Propose the handling'}
        </Button>
      )}
      {of.proposalId && (
        <Button component={Link} to="review" variant={mayReview ? 'filled' : 'default'}>
          {of.closedAt ? 'See the receipt' : `${mayReview ? 'Review' : 'See'} the proposal`}
        </Button>
      )}
      {of.status === 'completed' && (
        <Button component={Link} to="certificate">
          See the certificate
        </Button>
      )}
    </>
  );
  if (step)
    return (
      <Notice tone={statusTones[of.status]} title={step[0]} action={actions}>
        {step[1]}
      </Notice>
    );
  return (
    of.proposalId && (
      <Notice tone="warn" title="A proposal is pending" action={actions}>
        While the case is blocked, it can only be rejected.
      </Notice>
    )
  );
}
