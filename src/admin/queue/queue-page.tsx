import { Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import type { CaseCounts } from '../../api/schemas/cases.ts';
import { useResource } from '../api/use-resource.ts';
import { Page } from '../shared/page.tsx';
import { CaseList } from './case-list.tsx';
import { SearchControls, ViewLinks } from './filter-controls.tsx';
import { queryOf, useFilters } from './filters.ts';
import { OpenCasesChart } from './open-cases-chart.tsx';

export function QueuePage(): ReactNode {
  const [filters] = useFilters();
  const { data: counts } = useResource<CaseCounts>('/admin/cases/counts');
  return (
    <Page title="Queue" lead="Erasure cases, nearest deadline first." actions={<SearchControls />}>
      <OpenCasesChart groups={counts?.open} />
      <Stack className="panel" gap="xs">
        <ViewLinks counts={counts?.views} />
        <CaseList key={String(queryOf(filters))} filters={filters} />
      </Stack>
    </Page>
  );
}
