import { Group } from '@mantine/core';
import type { ReactNode } from 'react';
import { CommandButton } from './command-button.tsx';
import { ConfirmationBox, useConfirmation } from './confirmation.tsx';

interface ApprovalProps {
  /** Whatever the approval binds. A change to it clears the confirmation. */
  binds: string;
  statement: string;
  label: string;
  run: () => Promise<unknown>;
}

/** A second person's signature on what the page shows. */
export function Approval({ binds, statement, label, run }: ApprovalProps): ReactNode {
  const confirmation = useConfirmation(binds);
  return (
    <Group justify="space-between">
      <ConfirmationBox of={confirmation} label={statement} />
      <CommandButton run={run} disabled={!confirmation.isGiven}>
        {label}
      </CommandButton>
    </Group>
  );
}
