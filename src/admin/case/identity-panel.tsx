import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { Approval } from '../shared/approval.tsx';
import { CommandDialog } from '../shared/command-dialog.tsx';
import { Facts } from '../shared/facts.tsx';
import { IdentityFields } from '../shared/identity-fields.tsx';
import { Panel } from '../shared/page.tsx';
import { Tag } from '../shared/tag.tsx';
import { useStaff } from '../shell/staff.ts';
import { command, type CaseProps } from './commands.ts';

export function IdentityPanel({ of }: CaseProps): ReactNode {
  const { id, can } = useStaff();
  const { identity, stage } = of;
  const isMine = of.assignee?.id === id;
  const record = can('operate') && isMine && (stage === 'awaiting_approval' || stage === 'awaiting_review') && (
    <CommandDialog
      label={identity ? 'Correct' : 'Record the evidence'}
      title="Identity evidence"
      submit="Save the evidence"
      explanation="A second person verifies it afterwards."
      look={{ size: 'xs', variant: identity ? 'default' : 'filled' }}
      run={({ field }) => command(of, 'identity', { method: field('method'), reference: field('reference') })}
    >
      <IdentityFields now={identity} />
    </CommandDialog>
  );
  const verifier = identity?.verifiedBy?.name ?? 'The application, which vouches for the requester';
  return (
    <Panel title="Identity evidence" aside={record}>
      {identity ? (
        <Facts
          of={{
            Method: identity.method,
            Reference: identity.reference,
            'Recorded by': identity.recordedBy?.name,
            'Verified by': identity.verifiedAt ? verifier : <Tag tone="warn">Nobody yet</Tag>,
          }}
        />
      ) : (
        <Text c="dimmed">None is recorded.</Text>
      )}
      {identity && !identity.verifiedAt && stage === 'awaiting_review' && can('review') && !isMine && (
        <Approval
          binds={String(of.revision)}
          statement="I have inspected this evidence"
          label="Verify"
          run={() => command(of, 'verify-identity', { caseRevision: of.revision })}
        />
      )}
    </Panel>
  );
}
