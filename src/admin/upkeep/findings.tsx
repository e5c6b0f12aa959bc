import { Button, Group, NativeSelect } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import { useNavigate } from 'react-router';
import type { Replay, ReplayDetail } from '../../api/schemas/ledger.ts';
import { post } from '../api/client.ts';
import { useResource } from '../api/use-resource.ts';
import { CaseLink } from '../shared/case-columns.tsx';
import { CommandForm } from '../shared/command-form.tsx';
import { DataTable, type Column } from '../shared/data-table.tsx';
import { shortId } from '../shared/format.ts';
import { Loaded } from '../shared/loaded.tsx';
import { Panel } from '../shared/page.tsx';
import { Tag } from '../shared/tag.tsx';
import { useStaff } from '../shell/staff.ts';

type Finding = ReplayDetail['findings'][number];

const isAmbiguous = ({ blockers }: Finding): boolean => blockers.some(({ code }) => code === 'subject_ambiguous');

const columns: Column<Finding>[] = [
  { title: 'Case', width: 100, cell: ({ caseId }) => <CaseLink id={caseId} /> },
  { title: 'Result', cell: ({ result }) => (result === 'reused' ? <Tag>Skipped</Tag> : <Tag tone="bad">Blocked</Tag>) },
  {
    title: 'Why',
    cell: ({ blockers }) => blockers.map(({ message }) => message).join(' ') || "Its key is someone else's now.",
  },
];

const choices = [
  { value: '', label: 'Undecided' },
  { value: 'confirm', label: 'The same person' },
  { value: 'exclude', label: 'Someone else' },
];

const ruling: Column<Finding> = {
  title: 'Ruling',
  width: 180,
  cell: (finding) =>
    isAmbiguous(finding) && (
      <NativeSelect name={finding.caseId} aria-label={`Ruling on ${shortId(finding.caseId)}`} data={choices} />
    ),
};

function FindingsTable({ of: { all, status, findings } }: { of: ReplayDetail }): ReactNode {
  const navigate = useNavigate();
  const mayRule = useStaff().can('operate') && status === 'failed' && findings.some(isAmbiguous);
  const table = (
    <DataTable
      label="Findings"
      rows={findings}
      columns={mayRule ? [...columns, ruling] : columns}
      keyOf={({ caseId }) => caseId}
      maxHeight={480}
    />
  );
  if (!mayRule) return table;
  return (
    <CommandForm
      submit="Replay with these rulings"
      run={({ field }) => {
        const { confirm, exclude } = Object.groupBy(
          findings.map(({ caseId }) => caseId),
          field,
        );
        return post<Replay>('/admin/replays', { all, confirm, exclude });
      }}
      onDone={({ id }) => void navigate(`/upkeep/replays/${id}`)}
    >
      {table}
    </CommandForm>
  );
}

export function Findings({ of }: { of: ReplayDetail }): ReactNode {
  const [after, setAfter] = useState<string>();
  const query = useResource<ReplayDetail>(`/admin/replays/${of.id}${after ? `?after=${after}` : ''}`);
  const next = query.data?.nextAfter;
  const pager = (
    <Group gap="xs">
      {after && (
        <Button variant="default" size="xs" onClick={() => setAfter(undefined)}>
          First page
        </Button>
      )}
      {next && (
        <Button variant="default" size="xs" onClick={() => setAfter(next)}>
          Next page
        </Button>
      )}
    </Group>
  );
  return (
    <Panel title="Not erased" aside={pager}>
      <Loaded query={query}>{(page) => <FindingsTable of={page} />}</Loaded>
    </Panel>
  );
}
