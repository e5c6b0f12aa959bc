import { Button, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { CaseCounts } from '../../api/schemas/cases.ts';
import { useResource } from '../api/use-resource.ts';
import { count } from '../shared/format.ts';
import { Notice } from '../shared/notice.tsx';
import { Page } from '../shared/page.tsx';
import { CaseList } from './case-list.tsx';
import { SearchControls, ViewLinks } from './filter-controls.tsx';
import { queryOf, useFilters } from './filters.ts';
import { OpenCasesChart } from './open-cases-chart.tsx';

function OverdueRetentions({ total = 0 }: { total?: number }): ReactNode {
  const link = (
    <Button component={Link} to="/upkeep/retentions" variant="default" size="xs">
      Go through them
    </Button>
  );
  return total > 0 && <Notice tone="warn" title={`${count(total, 'retention review')} overdue`} action={link} />;
}

export function QueuePage(): ReactNode {
  const [filters] = useFilters();
  const { data: counts } = useResource<CaseCounts>('/admin/cases/counts');
  return (
    <Page title="Queue" lead="Erasure cases, nearest deadline first." actions={<SearchControls />}>
      <OverdueRetentions total={counts?.overdueRetentionReviews} />
      <OpenCasesChart groups={counts?.open} />
      <Stack className="panel" gap="xs">
        <ViewLinks counts={counts?.views} />
        <CaseList key={String(queryOf(filters))} filters={filters} />
      </Stack>
    </Page>
  );
}
