import { NavLink, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { InventoryList } from '../../api/schemas/inventories.ts';
import { moment, shortId, words } from '../shared/format.ts';
import { Tag } from '../shared/tag.tsx';

type Version = InventoryList['inventories'][number];

const tones = { proposed: 'warn', current: 'good', superseded: 'plain' } as const;

export const versionName = ({ version, checksum }: Version): string =>
  version === null ? `Proposal ${shortId(checksum)}` : `Version ${version}`;

export function InventoryTag({ of: { status } }: { of: Version }): ReactNode {
  return <Tag tone={tones[status]}>{words(status)}</Tag>;
}

export function Versions({ inventories, shownId }: { inventories: Version[]; shownId?: string }): ReactNode {
  if (inventories.length === 0) return <Text c="dimmed">None has been proposed.</Text>;
  return (
    <div>
      {inventories.map((one) => (
        <NavLink
          key={one.id}
          component={Link}
          to={`/inventory/${one.id}`}
          label={versionName(one)}
          description={moment(one.frozenAt ?? one.proposedAt)}
          rightSection={<InventoryTag of={one} />}
          bg={one.id === shownId ? 'var(--canvas)' : undefined}
          aria-current={one.id === shownId}
          bdrs="md"
        />
      ))}
    </div>
  );
}
