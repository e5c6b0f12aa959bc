import { Button, Modal } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import { caseColumns } from '../shared/case-columns.tsx';
import { DataTable, type Column } from '../shared/data-table.tsx';
import { count, number, shortId } from '../shared/format.ts';
import { Panel } from '../shared/page.tsx';
import { Tag } from '../shared/tag.tsx';
import type { Signable } from './manifest.ts';
import { changedRows, OwnedExecution } from './owned-execution.tsx';

type Row = Signable & { statement: number };

/** What sets a case apart from the usual one. */
function Notes({ of: { complete, manifest, statement } }: { of: Row }): ReactNode {
  const { rulings, execution } = manifest.ownedExecution;
  const [reason] = complete.reasons;
  return (
    <>
      {statement > 1 && <Tag tone="info">Statement {statement}</Tag>}{' '}
      {rulings.length > 0 && <Tag tone="warn">{count(rulings.length, 'ruling')}</Tag>}{' '}
      {execution.number > 1 && <Tag tone="warn">Execution {execution.number}</Tag>}{' '}
      {reason && (
        <>
          <Tag tone="bad">Cannot be completed</Tag> {reason.message}
        </>
      )}
    </>
  );
}

const columns: Column<Row>[] = [
  ...caseColumns<Row>((row) => row.case),
  {
    title: 'Identity',
    cell: ({
      manifest: {
        ownedExecution: { identity },
      },
    }) => (
      <span className="typed">
        {identity.method}, {identity.reference}
      </span>
    ),
  },
  { title: 'Rows changed', align: 'right', cell: (row) => number(changedRows(row)) },
  { title: 'Notes', cell: (row) => <Notes of={row} /> },
];

export function ReviewedCases({ groups }: { groups: Signable[][] }): ReactNode {
  const [shownId, show] = useState<string>();
  const rows = groups
    .flatMap((group, index) => group.map((one) => ({ ...one, statement: index + 1 })))
    .toSorted(
      (one, other) =>
        Number(one.complete.eligible) - Number(other.complete.eligible) || other.statement - one.statement,
    );
  const shown = rows.find(({ proposal }) => proposal.id === shownId);
  const manifestColumn: Column<Row> = {
    title: 'Manifest',
    align: 'right',
    cell: ({ proposal }) => (
      <Button variant="default" size="compact-xs" ff="monospace" onClick={() => show(proposal.id)}>
        {shortId(proposal.manifestChecksum)}
      </Button>
    ),
  };
  return (
    <Panel title={`${count(rows.length, 'case')}, each with its own manifest`}>
      <DataTable
        label="Cases"
        rows={rows}
        columns={[...columns, manifestColumn]}
        keyOf={(row) => row.case.id}
        maxHeight={420}
      />
      <Modal opened={shown !== undefined} onClose={() => show(undefined)} title={<b>Manifest</b>} size="xl">
        {shown && <OwnedExecution of={shown} />}
      </Modal>
    </Panel>
  );
}
