import { Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Hold } from '../../api/schemas/holds.ts';
import { useResource } from '../api/use-resource.ts';
import { Loaded } from '../shared/loaded.tsx';
import { Empty, Page } from '../shared/page.tsx';
import { useStaff } from '../shell/staff.ts';
import { HoldsTable } from './holds-table.tsx';
import { PlaceHold } from './place-hold.tsx';

export function HoldsPage(): ReactNode {
  const { can } = useStaff();
  const query = useResource<{ holds: Hold[] }>('/admin/holds');
  return (
    <Page
      title="Holds"
      lead="Subjects whose data must stay as it is, with or without a case."
      actions={can('hold') && <PlaceHold />}
    >
      <Stack className="panel">
        <Loaded query={query}>
          {({ holds }) => (holds.length > 0 ? <HoldsTable holds={holds} /> : <Empty title="No hold is in force" />)}
        </Loaded>
      </Stack>
    </Page>
  );
}
