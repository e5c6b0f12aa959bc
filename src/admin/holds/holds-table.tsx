import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Hold } from '../../api/schemas/holds.ts';
import { post } from '../api/client.ts';
import { Subject } from '../shared/case-columns.tsx';
import { CommandDialog } from '../shared/command-dialog.tsx';
import { DataTable, type Column } from '../shared/data-table.tsx';
import { moment, words } from '../shared/format.ts';
import { Tag } from '../shared/tag.tsx';
import { useStaff } from '../shell/staff.ts';

const columns: Column<Hold>[] = [
  { title: 'Subject', cell: (hold) => <Subject of={hold} /> },
  {
    title: 'Kind',
    cell: ({ kind, acknowledgedAt }) => (
      <>
        {words(kind)} {!acknowledgedAt && <Tag tone="warn">Batches may still run</Tag>}
      </>
    ),
  },
  { title: 'Reason', cell: ({ reason }) => <span className="typed">{reason}</span> },
  {
    title: 'Placed',
    cell: ({ placedBy, placedAt }) => (
      <>
        {placedBy.name}
        <Text c="dimmed" size="xs">
          {moment(placedAt)}
        </Text>
      </>
    ),
  },
];

const lifting: Column<Hold> = {
  title: 'Action',
  align: 'right',
  cell: ({ id }) => (
    <CommandDialog
      label="Lift"
      title="Lift this hold"
      submit="Lift the hold"
      danger
      look={{ size: 'xs' }}
      run={() => post(`/admin/holds/${id}/lift`)}
      explanation="Unless another hold is in force, the subject's case goes on at once, and what it erases cannot be brought back."
    />
  ),
};

export function HoldsTable({ holds }: { holds: Hold[] }): ReactNode {
  const { can } = useStaff();
  return (
    <DataTable
      label="Holds"
      rows={holds}
      keyOf={({ id }) => id}
      columns={can('hold') ? [...columns, lifting] : columns}
    />
  );
}
