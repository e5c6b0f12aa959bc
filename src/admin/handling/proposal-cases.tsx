import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Handling } from '../../api/schemas/handling.ts';
import { caseColumns } from '../shared/case-columns.tsx';
import { DataTable, type Column } from '../shared/data-table.tsx';
import { count, number, shortId } from '../shared/format.ts';
import { Notice } from '../shared/notice.tsx';
import { Panel } from '../shared/page.tsx';
import { Tag } from '../shared/tag.tsx';
import { useStaff } from '../shell/staff.ts';
import { ClaimAllButton } from './claim-all-button.tsx';
import { Obstacle } from './obstacles.tsx';
import { pendingProposal } from './use-handlings.ts';

function readiness(handling: Handling): ReactNode {
  const [reason] = handling.eligibility.propose.reasons;
  if (reason)
    return (
      <>
        <Tag tone="warn">Left out</Tag> {reason.message}
      </>
    );
  return (
    <>
      <Tag tone="good">Ready</Tag> {pendingProposal(handling) && 'This replaces its pending proposal.'}
    </>
  );
}

const columns: Column<Handling>[] = [
  ...caseColumns<Handling>((row) => row.case),
  {
    title: 'Execution',
    cell: ({ case: { executionId } }) =>
      executionId && (
        <Text span ff="monospace">
          {shortId(executionId)}
        </Text>
      ),
  },
  { title: 'Revision', cell: (row) => row.case.revision },
  { title: 'Readiness', width: '50%', cell: readiness },
];

/** The cases that a proposal will bind, at the revisions shown. */
export function ProposalCases({ handlings }: { handlings: Handling[] }): ReactNode {
  const { can } = useStaff();
  const { ready = [], leftOut = [] } = Object.groupBy(handlings, ({ eligibility }) =>
    eligibility.propose.eligible ? 'ready' : 'leftOut',
  );
  const claim = can('operate') && <ClaimAllButton cases={handlings.map((handling) => handling.case)} />;
  const [only] = handlings.length === 1 ? handlings : [];
  const newest = only?.proposals[0];
  return (
    <>
      {only && <Obstacle title="You cannot propose yet" verdict={only.eligibility.propose} action={claim} />}
      {!only && leftOut.length > 0 && (
        <Notice
          tone="warn"
          title={`${number(leftOut.length)} of ${count(handlings.length, 'case')} will be left out`}
          action={claim}
        >
          The list says why.
        </Notice>
      )}
      {newest?.status === 'rejected' && (
        <Notice tone="warn" title={`${newest.reviewer?.name} rejected the last proposal`}>
          <span className="typed">{newest.receipt?.reason}</span>
        </Notice>
      )}
      <Panel title={count(handlings.length, 'case')}>
        <DataTable
          label="Cases"
          rows={[...leftOut, ...ready]}
          columns={columns}
          keyOf={(row) => row.case.id}
          maxHeight={260}
        />
      </Panel>
    </>
  );
}
