import { Checkbox, Group, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import type { StaffList, StaffMember } from '../../api/schemas/staff.ts';
import { post } from '../api/client.ts';
import { useResource } from '../api/use-resource.ts';
import { CommandDialog } from '../shared/command-dialog.tsx';
import { DataTable, type Column } from '../shared/data-table.tsx';
import { Mono } from '../shared/facts.tsx';
import { words } from '../shared/format.ts';
import { Loaded } from '../shared/loaded.tsx';
import { Panel } from '../shared/page.tsx';
import { Tag } from '../shared/tag.tsx';
import { useStaff, type Capability } from '../shell/staff.ts';
import { Revoke } from './revoke.tsx';

const capabilities: [Capability, string][] = [
  ['operate', 'Open and claim cases, and propose their handling'],
  ['review', "Approve other people's plans, proposals and inventories"],
  ['hold', 'Place and lift holds'],
  ['administer', 'Change staff and keys'],
];

function SaveMember({ member }: { member?: StaffMember }): ReactNode {
  const verb = member?.active ? 'Edit' : 'Restore';
  const title = member ? `${verb} ${member.name}` : 'Add a staff member';
  return (
    <CommandDialog
      label={member ? verb : title}
      title={title}
      submit="Save"
      look={{ size: 'xs', 'aria-label': title }}
      run={({ field, fields }) =>
        post('/admin/staff', {
          name: field('name'),
          oidcSubject: member?.oidcSubject ?? field('oidcSubject'),
          capabilities: fields('capability'),
        })
      }
    >
      <TextInput name="name" label="Name" required maxLength={200} defaultValue={member?.name} data-autofocus />
      {!member && (
        <TextInput
          name="oidcSubject"
          label="Subject ID"
          description="Their sub claim at the identity provider. Quietus shows it to them when they try to sign in."
          required
          maxLength={255}
        />
      )}
      {capabilities.map(([capability, description]) => (
        <Checkbox
          key={capability}
          name="capability"
          value={capability}
          label={words(capability)}
          description={description}
          defaultChecked={member?.capabilities.includes(capability)}
        />
      ))}
    </CommandDialog>
  );
}

const columns: Column<StaffMember>[] = [
  { title: 'Name', cell: ({ name }) => <span className="typed">{name}</span> },
  { title: 'Subject ID', cell: ({ oidcSubject }) => <Mono>{oidcSubject}</Mono> },
  {
    title: 'May',
    cell: (member) => (
      <Group gap={4}>
        {member.active ? (
          member.capabilities.map((one) => (
            <Tag key={one} tone="info">
              {one}
            </Tag>
          ))
        ) : (
          <Tag>Revoked</Tag>
        )}
      </Group>
    ),
  },
];

const actions: Column<StaffMember> = {
  title: 'Actions',
  width: 180,
  align: 'right',
  cell: (member) => (
    <Group gap="xs" justify="end" wrap="nowrap">
      <SaveMember member={member} />
      {member.active && <Revoke name={member.name} path={`/admin/staff/${member.id}`} />}
    </Group>
  ),
};

export function StaffPanel(): ReactNode {
  const mayChange = useStaff().can('administer');
  const query = useResource<StaffList>('/admin/staff');
  return (
    <Panel title="Staff" aside={mayChange && <SaveMember />}>
      <Loaded query={query}>
        {({ staff }) => (
          <DataTable
            label="Staff"
            rows={staff}
            keyOf={({ id }) => id}
            columns={mayChange ? [...columns, actions] : columns}
          />
        )}
      </Loaded>
    </Panel>
  );
}
