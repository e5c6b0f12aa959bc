import { NavLink } from '@mantine/core';
import {
  IconCalendarTime,
  IconEraser,
  IconGavel,
  IconHistory,
  IconInbox,
  IconPlus,
  IconSitemap,
  IconUsers,
  type Icon,
} from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { NavLink as RouterLink } from 'react-router';
import { useStaff, type Capability } from './staff.ts';

const links: { to: string; label: string; Icon: Icon; needs?: Capability }[] = [
  { to: '/', label: 'Queue', Icon: IconInbox },
  { to: '/new', label: 'New case', Icon: IconPlus, needs: 'operate' },
  { to: '/on-hold', label: 'Holds', Icon: IconGavel },
  { to: '/upkeep/retentions', label: 'Retention reviews', Icon: IconCalendarTime },
  { to: '/upkeep/sweeps', label: 'Sweeps', Icon: IconEraser },
  { to: '/upkeep/replays', label: 'Replays', Icon: IconHistory },
  { to: '/inventory', label: 'Inventory', Icon: IconSitemap },
  { to: '/access', label: 'Staff and keys', Icon: IconUsers },
];

export function Navigation({ onChoose }: { onChoose: () => void }): ReactNode {
  const { can } = useStaff();
  return links
    .filter(({ needs }) => !needs || can(needs))
    .map(({ to, label, Icon }) => (
      <NavLink
        key={to}
        component={RouterLink}
        to={to}
        label={label}
        leftSection={<Icon size={18} aria-hidden />}
        onClick={onChoose}
        bdrs="md"
        fw={500}
      />
    ));
}
