import { Group, Text, TextInput } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import type { NewWebhook, WebhookList } from '../../api/schemas/webhooks.ts';
import { post } from '../api/client.ts';
import { useResource } from '../api/use-resource.ts';
import { CommandButton } from '../shared/command-button.tsx';
import { CommandDialog } from '../shared/command-dialog.tsx';
import { DataTable, type Column } from '../shared/data-table.tsx';
import { Mono } from '../shared/facts.tsx';
import { moment, number } from '../shared/format.ts';
import { Loaded } from '../shared/loaded.tsx';
import { Empty, Panel } from '../shared/page.tsx';
import { Tag } from '../shared/tag.tsx';
import { useStaff } from '../shell/staff.ts';
import { NewSecret } from './new-secret.tsx';

type Target = WebhookList['targets'][number];

function deliveries({ waiting, failing, abandoned, lastFailure, lastFailedAt }: Target): ReactNode {
  if (waiting + failing + abandoned === 0) return <Tag tone="good">Up to date</Tag>;
  return (
    <Group gap={4}>
      {waiting > 0 && <Tag tone="busy">{number(waiting)} waiting</Tag>}
      {failing > 0 && <Tag tone="warn">{number(failing)} failing</Tag>}
      {abandoned > 0 && <Tag tone="bad">{number(abandoned)} abandoned</Tag>}
      {lastFailedAt && <Text c="dimmed">{`${lastFailure}, ${moment(lastFailedAt)}`}</Text>}
    </Group>
  );
}

const columns: Column<Target>[] = [
  { title: 'Address', cell: ({ url }) => <Mono>{url}</Mono> },
  { title: 'Events', cell: deliveries },
];

const actions: Column<Target> = {
  title: 'Actions',
  align: 'right',
  cell: ({ id, failing, abandoned }) => (
    <Group gap="xs" justify="end">
      {failing + abandoned > 0 && (
        <CommandButton variant="default" size="xs" run={() => post(`/admin/webhooks/${id}/retry`)}>
          Retry now
        </CommandButton>
      )}
      <CommandDialog
        label="Remove"
        title="Remove this webhook"
        submit="Remove it"
        danger
        look={{ size: 'xs' }}
        explanation="Events that have not reached it never will."
        run={() => post(`/admin/webhooks/${id}/remove`)}
      />
    </Group>
  ),
};

export function WebhooksPanel(): ReactNode {
  const mayChange = useStaff().can('administer');
  const query = useResource<WebhookList>('/admin/webhooks');
  const [added, setAdded] = useState<NewWebhook>();
  const add = mayChange && (
    <CommandDialog
      label="Add a webhook"
      title="Add a webhook"
      submit="Add the webhook"
      look={{ size: 'xs' }}
      run={({ field }) => post<NewWebhook>('/admin/webhooks', { url: field('url') })}
      onDone={setAdded}
    >
      <TextInput name="url" type="url" label="Address" required maxLength={2000} data-autofocus />
    </CommandDialog>
  );
  return (
    <Panel title="Webhooks" aside={add}>
      {added && <NewSecret secret={added.secret} />}
      <Loaded query={query}>
        {({ targets }) =>
          targets.length === 0 ? (
            <Empty title="There is no webhook">
              One tells an application when a case is erased, blocked or completed.
            </Empty>
          ) : (
            <DataTable
              label="Webhooks"
              rows={targets}
              keyOf={({ id }) => id}
              columns={mayChange ? [...columns, actions] : columns}
            />
          )
        }
      </Loaded>
    </Panel>
  );
}
