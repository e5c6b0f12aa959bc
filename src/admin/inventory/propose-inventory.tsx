import { Textarea } from '@mantine/core';
import type { ReactNode } from 'react';
import { useNavigate } from 'react-router';
import type { InventoryDetail } from '../../api/schemas/inventories.ts';
import { post } from '../api/client.ts';
import { CommandDialog } from '../shared/command-dialog.tsx';

export function ProposeInventory(): ReactNode {
  const navigate = useNavigate();
  return (
    <CommandDialog
      label="Propose a new version"
      title="Propose an inventory"
      submit="Check and propose"
      explanation="It is checked against the stores now, and frozen when a second person approves its changes."
      run={({ fields }) => post<InventoryDetail>('/admin/inventories', { source: fields('source')[0] })}
      onDone={({ id }) => void navigate(`/inventory/${id}`)}
    >
      <Textarea
        name="source"
        label="The YAML text"
        required
        rows={12}
        spellCheck={false}
        classNames={{ input: 'mono' }}
        data-autofocus
      />
    </CommandDialog>
  );
}
