import { Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Sweep } from '../../api/schemas/ledger.ts';
import { post } from '../api/client.ts';
import { useResource } from '../api/use-resource.ts';
import { CommandDialog } from '../shared/command-dialog.tsx';
import { count, moment } from '../shared/format.ts';
import { Loaded } from '../shared/loaded.tsx';
import { Notice } from '../shared/notice.tsx';
import { Empty, Page } from '../shared/page.tsx';
import { RuleGroup } from '../shared/scope-list.tsx';
import { useStaff } from '../shell/staff.ts';
import { useLedgerStatus } from './restore-banner.tsx';
import { refreshMsFor, RunBlockers, RunTag } from './run-parts.tsx';

function SweepRow({ of, isOpen }: { of: Sweep; isOpen: boolean }): ReactNode {
  return (
    <RuleGroup title={moment(of.createdAt)} rules={of.rules} tag={<RunTag of={of} />} isOpen={isOpen}>
      <Stack gap="xs" mb="xs">
        <Text c="dimmed">Started by {of.requestedBy?.name ?? 'the schedule'}</Text>
        <RunBlockers of={of} />
        {of.undated.map(({ table, rows }) => (
          <Notice key={table} tone="warn" title={`${table} has ${count(rows, 'row')} with no date`}>
            No sweep takes a row until it has one.
          </Notice>
        ))}
      </Stack>
    </RuleGroup>
  );
}

function rhythm(intervalMs: number | null | undefined): string {
  if (intervalMs === null) return 'The inventory has no retention rules.';
  return intervalMs ? `One runs every ${count(Math.ceil(intervalMs / 60_000), 'minute')}.` : '';
}

export function SweepsPage(): ReactNode {
  const { can } = useStaff();
  const { sweepIntervalMs } = useLedgerStatus().data ?? {};
  const query = useResource<{ sweeps: Sweep[] }>('/admin/sweeps', {
    refetchInterval: ({ state }) => refreshMsFor(state.data?.sweeps),
  });
  const start = can('operate') && (
    <CommandDialog
      label="Sweep now"
      title="Sweep now"
      submit="Start the sweep"
      look={{ variant: 'filled' }}
      explanation="It takes everyone's rows that have reached their age limit, apart from those of held subjects."
      run={() => post('/admin/sweeps')}
    />
  );
  return (
    <Page
      title="Sweeps"
      lead={`A sweep applies the retention rules to everyone. ${rhythm(sweepIntervalMs)}`}
      actions={start}
    >
      <Stack className="panel" gap="sm">
        <Loaded query={query}>
          {({ sweeps }) =>
            sweeps.length > 0 ? (
              sweeps.map((sweep, index) => <SweepRow key={sweep.id} of={sweep} isOpen={index === 0} />)
            ) : (
              <Empty title="There has been no sweep yet" />
            )
          }
        </Loaded>
      </Stack>
    </Page>
  );
}
