import { Button, Checkbox, Text } from '@mantine/core';
import { useSet } from '@mantine/hooks';
import { useInfiniteQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { CasePage, CaseSummary } from '../../api/schemas/cases.ts';
import { get } from '../api/client.ts';
import { caseColumns } from '../shared/case-columns.tsx';
import { DataTable, type Column } from '../shared/data-table.tsx';
import { date, shortId, words } from '../shared/format.ts';
import { Loaded } from '../shared/loaded.tsx';
import { Empty } from '../shared/page.tsx';
import { StatusTag } from '../shared/tag.tsx';
import { TimeLeft } from '../shared/time-left.tsx';
import { queryOf, views, type Filters } from './filters.ts';
import { SelectionBar } from './selection-bar.tsx';

const pageSize = 100;

function waitsFor({ status, blockers, proposalId, assignee }: CaseSummary): string {
  if (status === 'blocked') return [...new Set(blockers.map(({ code }) => words(code)))].join(', ');
  if (status === 'awaiting_review' && proposalId) return 'Review the proposal';
  if (status === 'awaiting_review') return assignee ? 'Propose the handling' : 'Claim it';
  if (status === 'awaiting_approval') return assignee ? 'Approve the plan' : 'Claim it';
  return status === 'scheduled' ? 'Starts by itself' : '';
}

const columns: Column<CaseSummary>[] = [
  ...caseColumns<CaseSummary>((row) => row),
  { title: 'Status', cell: ({ status }) => <StatusTag status={status} /> },
  { title: 'Next step', cell: waitsFor },
  {
    title: 'Operator',
    cell: ({ assignee }) =>
      assignee?.name ?? (
        <Text span c="dimmed">
          Unclaimed
        </Text>
      ),
  },
  { title: 'Deadline', visibleFrom: 'md', cell: ({ deadline }) => date(deadline) },
  {
    title: 'Time left',
    align: 'right',
    cell: ({ deadline, closedAt }) =>
      closedAt ? (
        <Text span c="dimmed">
          Closed {date(closedAt)}
        </Text>
      ) : (
        <TimeLeft deadline={deadline} />
      ),
  },
];

function selectionColumn(open: CaseSummary[], selected: Set<string>): Column<CaseSummary> {
  const mark = (id: string, isOn: boolean): unknown => (isOn ? selected.add(id) : selected.delete(id));
  const chosen = open.filter(({ id }) => selected.has(id)).length;
  return {
    title: 'Selected',
    width: 40,
    head: (
      <Checkbox
        aria-label="Select all"
        disabled={open.length === 0}
        checked={chosen > 0}
        indeterminate={chosen > 0 && chosen < open.length}
        onChange={() => open.forEach(({ id }) => mark(id, chosen < open.length))}
      />
    ),
    cell: ({ id, closedAt }) =>
      !closedAt && (
        <Checkbox
          aria-label={`Select case ${shortId(id)}`}
          checked={selected.has(id)}
          onChange={() => mark(id, !selected.has(id))}
        />
      ),
  };
}

function NoCases({ filters: { search, status, view } }: { filters: Filters }): ReactNode {
  if (search)
    return (
      <Empty title="No case matches">Give a case ID as it is listed, or a whole subject key or e-mail address.</Empty>
    );
  if (status) return <Empty title="No case in this view has that status" />;
  return <Empty title={views[view].whenEmpty}>This list refreshes by itself.</Empty>;
}

export function CaseList({ filters }: { filters: Filters }): ReactNode {
  const selected = useSet<string>();
  const path = `/admin/cases?${queryOf(filters)}&limit=${pageSize}`;
  const query = useInfiniteQuery({
    queryKey: [path],
    queryFn: ({ pageParam }) => get<CasePage>(pageParam ? `${path}&cursor=${pageParam}` : path),
    initialPageParam: '',
    getNextPageParam: ({ nextCursor }) => nextCursor,
    select: ({ pages }) => pages.flatMap(({ cases }) => cases),
  });

  return (
    <Loaded query={query}>
      {(cases) => {
        if (cases.length === 0) return <NoCases filters={filters} />;
        const open = cases.filter(({ closedAt }) => !closedAt);
        return (
          <>
            <DataTable
              label="Cases"
              rows={cases}
              keyOf={({ id }) => id}
              columns={[selectionColumn(open, selected), ...columns]}
            />
            {query.hasNextPage && (
              <Button
                variant="default"
                mx="auto"
                loading={query.isFetchingNextPage}
                onClick={() => void query.fetchNextPage()}
              >
                Show more
              </Button>
            )}
            <SelectionBar cases={open.filter(({ id }) => selected.has(id))} onClear={() => selected.clear()} />
          </>
        );
      }}
    </Loaded>
  );
}
