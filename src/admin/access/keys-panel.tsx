import { TextInput } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import type { ApiKey, ApiKeyList, NewApiKey } from '../../api/schemas/staff.ts';
import { post } from '../api/client.ts';
import { useResource } from '../api/use-resource.ts';
import { CommandDialog } from '../shared/command-dialog.tsx';
import { DataTable, type Column } from '../shared/data-table.tsx';
import { date } from '../shared/format.ts';
import { Loaded } from '../shared/loaded.tsx';
import { Empty, Panel } from '../shared/page.tsx';
import { Tag } from '../shared/tag.tsx';
import { useStaff } from '../shell/staff.ts';
import { NewSecret } from './new-secret.tsx';
import { Revoke } from './revoke.tsx';

const columns: Column<ApiKey>[] = [
  { title: 'Name', cell: ({ name }) => <span className="typed">{name}</span> },
  { title: 'Added', cell: ({ createdAt }) => date(createdAt) },
  {
    title: 'Status',
    cell: ({ revokedAt }) => (revokedAt ? <Tag>Revoked {date(revokedAt)}</Tag> : <Tag tone="good">Active</Tag>),
  },
];

const actions: Column<ApiKey> = {
  title: 'Actions',
  align: 'right',
  cell: ({ id, name, revokedAt }) => !revokedAt && <Revoke name={name} path={`/admin/keys/${id}`} />,
};

export function KeysPanel(): ReactNode {
  const mayChange = useStaff().can('administer');
  const query = useResource<ApiKeyList>('/admin/keys');
  const [added, setAdded] = useState<NewApiKey>();
  const add = mayChange && (
    <CommandDialog
      label="Add a key"
      title="Add an API key"
      submit="Add the key"
      look={{ size: 'xs' }}
      explanation="Its holder can erase any account, and vouches for each requester's identity."
      run={({ field }) => post<NewApiKey>('/admin/keys', { name: field('name') })}
      onDone={setAdded}
    >
      <TextInput name="name" label="Name" required maxLength={200} data-autofocus />
    </CommandDialog>
  );
  return (
    <Panel title="API keys" aside={add}>
      {added && <NewSecret secret={added.secret} />}
      <Loaded query={query}>
        {({ keys }) =>
          keys.length === 0 ? (
            <Empty title="There is no key yet">An application needs one to ask for an erasure.</Empty>
          ) : (
            <DataTable
              label="API keys"
              rows={keys}
              keyOf={({ id }) => id}
              columns={mayChange ? [...columns, actions] : columns}
            />
          )
        }
      </Loaded>
    </Panel>
  );
}
