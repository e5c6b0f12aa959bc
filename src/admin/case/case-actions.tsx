import { Button } from '@mantine/core';
import { IconExternalLink } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { PlaceHold } from '../holds/place-hold.tsx';
import { CommandDialog } from '../shared/command-dialog.tsx';
import { ReasonField } from '../shared/command-form.tsx';
import { useStaff } from '../shell/staff.ts';
import { CommandButton } from '../shared/command-button.tsx';
import { command, type CaseProps } from './commands.ts';

const extensions = { gdpr: 'two more months', ccpa: '45 more days' };

function Claim({ of }: CaseProps): ReactNode {
  const { id } = useStaff();
  const claim = (): Promise<unknown> => command(of, 'claim');
  if (of.closedAt || of.assignee?.id === id) return null;
  if (!of.assignee) return <CommandButton run={claim}>Claim</CommandButton>;
  return (
    <CommandDialog
      label="Take over"
      title="Take over this case"
      submit="Take it over"
      run={claim}
      explanation={`It is assigned to ${of.assignee.name}. A proposal of theirs can no longer be completed once it is yours.`}
    />
  );
}

export function CaseActions({ of }: CaseProps): ReactNode {
  const { can } = useStaff();
  return (
    <>
      {of.workflowUrl && (
        <Button
          component="a"
          href={of.workflowUrl}
          target="_blank"
          rel="noreferrer"
          variant="subtle"
          color="gray"
          rightSection={<IconExternalLink size={14} aria-hidden />}
        >
          Temporal Web
        </Button>
      )}
      {can('operate') && of.canCancel && (
        <CommandDialog
          label="Cancel the case"
          title="Cancel this case"
          submit="Cancel it for good"
          danger
          run={() => command(of, 'cancel')}
          explanation="Nothing has been erased yet. Cancelling closes the case for good, and shreds what was captured."
        />
      )}
      {can('operate') && of.canExtend && (
        <CommandDialog
          label="Extend"
          title="Extend the deadline"
          submit="Extend the deadline"
          run={({ field }) => command(of, 'extend', { reason: field('reason') })}
          explanation={`The ${of.regulation.toUpperCase()} allows ${extensions[of.regulation]}, once. Quietus does not tell the requester, so you must.`}
        >
          <ReasonField />
        </CommandDialog>
      )}
      {can('hold') && of.subject !== null && <PlaceHold caseId={of.id} />}
      {can('operate') && <Claim of={of} />}
    </>
  );
}
