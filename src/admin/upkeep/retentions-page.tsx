import { Stack, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import type { RetentionReview } from '../../api/schemas/cases.ts';
import { post } from '../api/client.ts';
import { useResource } from '../api/use-resource.ts';
import { domainLabel } from '../handling/domains.ts';
import { CaseLink } from '../shared/case-columns.tsx';
import { CommandDialog } from '../shared/command-dialog.tsx';
import { ReasonField } from '../shared/command-form.tsx';
import { DataTable, type Column } from '../shared/data-table.tsx';
import { date, dayFromToday, startOfDay } from '../shared/format.ts';
import { Loaded } from '../shared/loaded.tsx';
import { Empty, Page } from '../shared/page.tsx';
import { TimeLeft } from '../shared/time-left.tsx';
import { useStaff } from '../shell/staff.ts';

const columns: Column<RetentionReview>[] = [
  { title: 'Case', width: 100, cell: ({ caseId }) => <CaseLink id={caseId} /> },
  { title: 'Domain', cell: ({ domain }) => domainLabel(domain) },
  { title: 'Was due', cell: ({ dueAt }) => date(dueAt) },
  { title: 'Time left', cell: ({ dueAt }) => <TimeLeft deadline={dueAt} /> },
];

const closing: Column<RetentionReview> = {
  title: 'Action',
  align: 'right',
  cell: ({ id, domain }) => (
    <CommandDialog
      label="Record the review"
      title={domainLabel(domain)}
      submit="Save the review"
      look={{ size: 'xs' }}
      explanation="This goes in the case's timeline. Its receipt and its certificate do not change."
      run={({ field }) =>
        post(`/admin/retention-reviews/${id}/close`, {
          reason: field('reason'),
          reviewBy: field('reviewBy') ? startOfDay(field('reviewBy')) : undefined,
        })
      }
    >
      <ReasonField label="What you found" />
      <TextInput
        name="reviewBy"
        type="date"
        label="Review again by"
        description="Leave it empty if the data is gone."
        min={dayFromToday(1)}
        max="9999-12-31"
      />
    </CommandDialog>
  ),
};

export function RetentionsPage(): ReactNode {
  const { can } = useStaff();
  const query = useResource<{ reviews: RetentionReview[] }>('/admin/retention-reviews');
  return (
    <Page
      title="Retention reviews"
      lead="What completed cases documented as retained, and is now due for another look."
    >
      <Stack className="panel">
        <Loaded query={query}>
          {({ reviews }) =>
            reviews.length > 0 ? (
              <DataTable
                label="Overdue reviews"
                rows={reviews}
                keyOf={({ id }) => id}
                columns={can('operate') ? [...columns, closing] : columns}
              />
            ) : (
              <Empty title="No review is overdue" />
            )
          }
        </Loaded>
      </Stack>
    </Page>
  );
}
