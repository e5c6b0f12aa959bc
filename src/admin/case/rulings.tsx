import { Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import type { CaseDetail } from '../../api/schemas/cases.ts';
import { Approval } from '../shared/approval.tsx';
import { Facts } from '../shared/facts.tsx';
import { moment, words } from '../shared/format.ts';
import { Panel } from '../shared/page.tsx';
import { Tag } from '../shared/tag.tsx';
import { useStaff } from '../shell/staff.ts';
import { command, type CaseProps } from './commands.ts';
import { ConcernList, decisionText } from './concerns.tsx';

function Ruling({ of, ruling }: CaseProps & { ruling: CaseDetail['rulings'][number] }): ReactNode {
  const { id, can } = useStaff();
  const { decision, concerns, reason, proposedBy, proposedAt, approvedBy } = ruling;
  const open = new Set(of.blockers.flatMap((blocker) => blocker.concerns.map((concern) => concern.id)));
  const isPending = !approvedBy && concerns.length > 0 && concerns.every((concern) => open.has(concern.id));
  const waiting = isPending ? <Tag tone="warn">Awaits a second person</Tag> : <Tag>No longer needed</Tag>;
  return (
    <Stack gap="xs">
      <Facts
        of={{
          Decision: concerns[0] ? decisionText(concerns[0].kind, decision) : words(decision),
          Reason: reason,
          Proposed: `${proposedBy.name}, ${moment(proposedAt)}`,
          Approved: approvedBy?.name ?? waiting,
        }}
      />
      <ConcernList concerns={concerns} />
      {isPending && can('review') && proposedBy.id !== id && (
        <Approval
          binds={ruling.id}
          statement="I have checked the evidence for this ruling"
          label="Approve the ruling"
          run={() => command(of, `rulings/${ruling.id}/approve`)}
        />
      )}
    </Stack>
  );
}

export function Rulings({ of }: CaseProps): ReactNode {
  return (
    of.rulings.length > 0 && (
      <Panel title="Rulings">
        <Stack gap="xl">
          {of.rulings.map((ruling) => (
            <Ruling key={ruling.id} of={of} ruling={ruling} />
          ))}
        </Stack>
      </Panel>
    )
  );
}
