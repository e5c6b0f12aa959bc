import { Anchor, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { Approval } from '../shared/approval.tsx';
import { Facts, Listing, Mono } from '../shared/facts.tsx';
import { words } from '../shared/format.ts';
import { Notice } from '../shared/notice.tsx';
import { Panel } from '../shared/page.tsx';
import { ScopeList } from '../shared/scope-list.tsx';
import { useStaff } from '../shell/staff.ts';
import { command, type CaseProps } from './commands.ts';

const causes = {
  staff_request: 'A rehearsal matched these rows, and changed none. The counts may differ by the time that it runs.',
  records_recreated: 'Records came back in these places. Stop whatever writes them before you approve.',
  late_writes: 'Records appeared in these places after the earlier case was completed.',
  newer_inventory: 'The case has moved to a newer inventory, and will run all of its rules.',
};

export function PlanPanel({ of }: CaseProps): ReactNode {
  const { id, can } = useStaff();
  const { plan, planChecksum, assignee } = of;
  if (!plan || !planChecksum) return null;
  const mayApprove =
    can('review') && of.status === 'awaiting_approval' && of.identity && assignee && assignee.id !== id;
  return (
    <Panel
      title="Plan"
      aside={
        <Anchor component={Link} to={`/inventory/${of.inventory.id}`}>
          Its inventory
        </Anchor>
      }
    >
      <Text c="dimmed">{causes[plan.cause]}</Text>
      {plan.blockers.map(({ code, message }) => (
        <Notice key={code + message} tone="warn" title={`It would be blocked: ${words(code).toLowerCase()}`}>
          <span className="typed">{message}</span>
        </Notice>
      ))}
      {plan.residue.length > 0 && (
        <Listing label="Places">{plan.residue.map(({ scope, place }) => `${scope}: ${place}`).join('\n')}</Listing>
      )}
      <ScopeList scopes={plan.scopes} isPlan />
      <Facts of={{ Checksum: <Mono>{planChecksum}</Mono> }} />
      {mayApprove && (
        <Approval
          binds={planChecksum}
          statement="I have verified the identity evidence, and read this plan"
          label="Approve and erase"
          run={() => command(of, 'approve', { planChecksum })}
        />
      )}
    </Panel>
  );
}
