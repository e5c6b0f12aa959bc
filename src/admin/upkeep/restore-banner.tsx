import { Button, Stack } from '@mantine/core';
import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Link, useMatch } from 'react-router';
import type { LedgerStatus } from '../../api/schemas/ledger.ts';
import { post } from '../api/client.ts';
import { ledgerKey } from '../api/query-client.ts';
import { useResource } from '../api/use-resource.ts';
import { CommandDialog } from '../shared/command-dialog.tsx';
import { ReasonField } from '../shared/command-form.tsx';
import { Message } from '../shared/facts.tsx';
import { moment } from '../shared/format.ts';
import { Notice } from '../shared/notice.tsx';
import { useStaff } from '../shell/staff.ts';

/** Seldom while all is well, since each answer reads every store. */
export function useLedgerStatus(): UseQueryResult<LedgerStatus> {
  return useResource<LedgerStatus>(ledgerKey[0], {
    refetchInterval: ({ state }) => (state.data?.ok === false ? 5000 : 60_000),
  });
}

function ControlRestore({ id, message, newestLostAt }: NonNullable<LedgerStatus['controlRestore']>): ReactNode {
  const acknowledge = useStaff().can('administer') && (
    <CommandDialog
      label="Acknowledge"
      title="Acknowledge the restore"
      submit="Let erasures go on"
      danger
      explanation={`Quietus has forgotten what happened between the backup and at least ${moment(newestLostAt)}. First place again every hold from that time, since nothing protects those subjects now.`}
      run={({ field }) => post('/admin/ledger/acknowledge-restore', { id, reason: field('reason') })}
    >
      <ReasonField />
    </CommandDialog>
  );
  return (
    <Notice tone="bad" title="The control database was restored, so nothing is being erased" action={acknowledge}>
      <Message of={message} />
    </Notice>
  );
}

export function RestoreBanner(): ReactNode {
  const { stores = [], controlRestore } = useLedgerStatus().data ?? {};
  const rewound = stores.filter(({ state }) => state === 'needs_replay');
  const link = !useMatch('/upkeep/replays/*') && (
    <Button component={Link} to="/upkeep/replays" variant="default">
      Go to replays
    </Button>
  );
  if (!controlRestore && rewound.length === 0) return null;
  return (
    <Stack gap="xs" mb="md" className="screen-only">
      {controlRestore && <ControlRestore {...controlRestore} />}
      {rewound.map(({ name, message }) => (
        <Notice key={name} tone="bad" title={`The store "${name}" was restored`} action={link}>
          <Message of={message ?? ''} />
        </Notice>
      ))}
    </Stack>
  );
}
