import type { ReactNode } from 'react';
import { post } from '../api/client.ts';
import { CommandDialog } from '../shared/command-dialog.tsx';

export function Revoke({ name, path }: { name: string; path: string }): ReactNode {
  return (
    <CommandDialog
      label="Revoke"
      title={`Revoke ${name}`}
      submit="Revoke now"
      danger
      look={{ size: 'xs', 'aria-label': `Revoke ${name}` }}
      explanation="The very next request is refused."
      run={() => post(`${path}/revoke`)}
    />
  );
}
