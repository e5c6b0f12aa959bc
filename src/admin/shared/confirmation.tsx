import { Checkbox } from '@mantine/core';
import { useState, type ReactNode } from 'react';

export interface Confirmation {
  readonly isGiven: boolean;
  readonly wasCleared: boolean;
  set(this: void, isGiven: boolean): void;
}

/** A confirmation holds only for the `seen` under which it was given. Once that changes, it does not come back. */
export function useConfirmation(seen: string): Confirmation {
  const [state, setState] = useState({ seen, isGiven: false, wasCleared: false });
  if (state.seen !== seen) setState({ seen, isGiven: false, wasCleared: state.isGiven || state.wasCleared });
  return { ...state, set: (isGiven) => setState({ seen, isGiven, wasCleared: false }) };
}

export function ConfirmationBox({ of, label }: { of: Confirmation; label: string }): ReactNode {
  return (
    <Checkbox
      label={label}
      checked={of.isGiven}
      onChange={(event) => of.set(event.currentTarget.checked)}
      description={
        <span role="status">
          {of.wasCleared && 'The page was refreshed or changed, which cleared your confirmation.'}
        </span>
      }
    />
  );
}
