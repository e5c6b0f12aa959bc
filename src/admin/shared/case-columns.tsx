import { Anchor, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { CaseSummary } from '../../api/schemas/cases.ts';
import type { Column } from './data-table.tsx';
import { shortId } from './format.ts';

export function CaseLink({ id }: { id: string }): ReactNode {
  return (
    <Anchor component={Link} to={`/case/${id}`} ff="monospace" style={{ whiteSpace: 'nowrap' }}>
      {shortId(id)}
    </Anchor>
  );
}

export function Subject({ of: { subject } }: { of: Pick<CaseSummary, 'subject'> }): ReactNode {
  return subject === null ? (
    <Text span c="dimmed">
      Shredded
    </Text>
  ) : (
    <span className="typed">{subject}</span>
  );
}

/** The two columns with which every list of cases begins. */
export function caseColumns<Row>(caseOf: (row: Row) => CaseSummary): Column<Row>[] {
  return [
    { title: 'Case', width: 100, cell: (row) => <CaseLink id={caseOf(row).id} /> },
    { title: 'Subject', cell: (row) => <Subject of={caseOf(row)} /> },
  ];
}
