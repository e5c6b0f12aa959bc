import { Anchor, Radio, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link, useNavigate } from 'react-router';
import type { LedgerStatus, Replay } from '../../api/schemas/ledger.ts';
import { post } from '../api/client.ts';
import { useResource } from '../api/use-resource.ts';
import { CommandDialog } from '../shared/command-dialog.tsx';
import { DataTable, type Column } from '../shared/data-table.tsx';
import { Message, Mono } from '../shared/facts.tsx';
import { count, moment, number, words } from '../shared/format.ts';
import { Loaded } from '../shared/loaded.tsx';
import { Empty, Page, Panel } from '../shared/page.tsx';
import { Tag } from '../shared/tag.tsx';
import { useStaff } from '../shell/staff.ts';
import { useLedgerStatus } from './restore-banner.tsx';
import { refreshMsFor, RunTag } from './run-parts.tsx';

const storeTones = { current: 'good', needs_replay: 'bad', unavailable: 'warn' } as const;

const storeColumns: Column<LedgerStatus['stores'][number]>[] = [
  { title: 'Store', width: 160, cell: ({ name }) => <Mono>{name}</Mono> },
  { title: 'State', width: 140, cell: ({ state }) => <Tag tone={storeTones[state]}>{words(state)}</Tag> },
  { title: 'Notes', cell: ({ message }) => <Message of={message ?? 'Its journal has every erasure in the ledger.'} /> },
];

const columns: Column<Replay>[] = [
  {
    title: 'Requested',
    cell: ({ id, createdAt }) => (
      <Anchor component={Link} to={id}>
        {moment(createdAt)}
      </Anchor>
    ),
  },
  { title: 'Status', cell: (replay) => <RunTag of={replay} /> },
  { title: 'Covers', cell: ({ all }) => (all ? 'The whole ledger' : 'What the journals lack') },
  { title: 'By', cell: ({ requestedBy }) => requestedBy.name },
  { title: 'Erased again', align: 'right', cell: ({ cases }) => number(cases.replayed) },
  { title: 'Blocked', align: 'right', cell: ({ cases }) => number(cases.blocked) },
];

function StartReplay(): ReactNode {
  const navigate = useNavigate();
  return (
    <CommandDialog
      label="Start a replay"
      title="Replay the ledger"
      submit="Start the replay"
      look={{ variant: 'filled' }}
      explanation="It erases again, by the newest inventory, whoever has come back. Held subjects are left alone."
      run={({ field }) => post<Replay>('/admin/replays', { all: field('restored') === 'part' })}
      onDone={({ id }) => void navigate(id)}
    >
      <Radio.Group name="restored" label="What was restored?" defaultValue="database">
        <Stack gap="xs" mt={4}>
          <Radio value="database" label="A whole database" description="Replays what its journal lacks." />
          <Radio
            value="part"
            label="Some tables, or files"
            description="Goes through the whole ledger, by IDs and stored object keys."
          />
        </Stack>
      </Radio.Group>
    </CommandDialog>
  );
}

export function ReplaysPage(): ReactNode {
  const { can } = useStaff();
  const status = useLedgerStatus();
  const query = useResource<{ replays: Replay[] }>('/admin/replays', {
    refetchInterval: ({ state }) => refreshMsFor(state.data?.replays),
  });
  return (
    <Page
      title="Replays"
      lead="A restore brings erased people back. A replay of the ledger erases them again."
      actions={can('operate') && <StartReplay />}
    >
      <Panel title="Stores" aside={status.data && `${count(status.data.executions, 'execution')} in the ledger`}>
        <Loaded query={status}>
          {({ stores }) => <DataTable label="Stores" rows={stores} columns={storeColumns} keyOf={({ name }) => name} />}
        </Loaded>
      </Panel>
      <Panel title="Recent replays">
        <Loaded query={query}>
          {({ replays }) =>
            replays.length > 0 ? (
              <DataTable label="Replays" rows={replays} columns={columns} keyOf={({ id }) => id} />
            ) : (
              <Empty title="There has been no replay">Run one after a restore, before traffic comes back.</Empty>
            )
          }
        </Loaded>
      </Panel>
    </Page>
  );
}
