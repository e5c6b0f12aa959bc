import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { InventoryDetail } from '../../api/schemas/inventories.ts';
import { post } from '../api/client.ts';
import { Approval } from '../shared/approval.tsx';
import { Listing } from '../shared/facts.tsx';
import { Panel } from '../shared/page.tsx';
import type { Tone } from '../shared/tag.tsx';
import { useStaff } from '../shell/staff.ts';

const lineTones: Record<string, Tone> = { '+': 'good', '-': 'bad', '@': 'info' };

export function Changes({ inventory }: { inventory: InventoryDetail }): ReactNode {
  const { id: me, can } = useStaff();
  const { id, checksum, diff, status, proposedBy } = inventory;
  const lines = diff.trimEnd().split('\n');
  const hunks = lines.slice(lines.findIndex((line) => line.startsWith('@@')));
  const isProposed = status === 'proposed';
  return (
    <Panel title={isProposed ? 'Changes from the current version' : 'Changes from the version before'}>
      {diff.includes('\n@@') ? (
        <Listing label="Changes">
          {hunks.map((line, index) => (
            <span key={index} data-tone={lineTones[line.charAt(0)]}>{`${line}\n`}</span>
          ))}
        </Listing>
      ) : (
        <Text c="dimmed">It means the same.</Text>
      )}
      {isProposed &&
        (can('review') && proposedBy.id !== me ? (
          <Approval
            binds={diff}
            statement="I have read these changes. New requests will be erased by these rules."
            label="Approve and freeze"
            run={() => post(`/admin/inventories/${id}/approve`, { checksum })}
          />
        ) : (
          <Text c="dimmed">It takes effect once a reviewer who did not propose it approves it here.</Text>
        ))}
    </Panel>
  );
}
