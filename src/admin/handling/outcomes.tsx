import { Progress, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { caseColumns } from '../shared/case-columns.tsx';
import { DataTable } from '../shared/data-table.tsx';
import { Mono } from '../shared/facts.tsx';
import { count, number } from '../shared/format.ts';
import { FaultNotice, Notice } from '../shared/notice.tsx';
import { Panel } from '../shared/page.tsx';
import { Tag } from '../shared/tag.tsx';
import type { Outcome } from './send.ts';

export function Sending({ done, total }: { done: number; total: number }): ReactNode {
  return (
    <div role="status">
      <Text c="dimmed" mb={4}>
        {total > 1 ? `${number(done)} of ${number(total)} done. Keep this page open.` : 'Reading the stores once more…'}
      </Text>
      <Progress value={(100 * (done + 1)) / total} aria-label="Progress" animated />
    </div>
  );
}

interface OutcomesProps {
  outcomes: readonly Outcome[];
  done: 'proposed' | 'completed' | 'rejected';
  action?: ReactNode;
}

/** What became of each case, with those that need attention first. */
export function Outcomes({ outcomes, done, action }: OutcomesProps): ReactNode {
  const { failed = [], succeeded = [] } = Object.groupBy(outcomes, ({ fault }) => (fault ? 'failed' : 'succeeded'));
  if (outcomes.length === 1 && failed[0]?.fault) return <FaultNotice fault={failed[0].fault} action={action} />;
  const cell = ({ fault }: Outcome): ReactNode =>
    fault ? (
      <>
        {fault.detail} {fault.remedy} <Mono>({fault.code})</Mono>
      </>
    ) : (
      <Tag tone="good">{done}</Tag>
    );
  return (
    <>
      <Notice
        tone={failed.length > 0 ? 'warn' : 'good'}
        title={`${number(succeeded.length)} of ${count(outcomes.length, 'case')} ${done}`}
        action={action}
      >
        {failed.length > 0 && 'The others come first below, each with its reason.'}
      </Notice>
      <Panel title="Outcomes">
        <DataTable
          label="Outcomes"
          rows={[...failed, ...succeeded]}
          keyOf={(row) => row.case.id}
          maxHeight={480}
          columns={[...caseColumns<Outcome>((row) => row.case), { title: 'Outcome', width: '70%', cell }]}
        />
      </Panel>
    </>
  );
}
