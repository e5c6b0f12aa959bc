import { Anchor } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { CaseLink, Subject } from '../shared/case-columns.tsx';
import { Facts, Mono } from '../shared/facts.tsx';
import { moment, shortId } from '../shared/format.ts';
import { Panel } from '../shared/page.tsx';
import type { CaseProps } from './commands.ts';

const origins = { application: 'The application', staff: 'Staff', follow_up: 'Quietus, after late writes' };

export function CaseFacts({ of }: CaseProps): ReactNode {
  const { inventory } = of;
  return (
    <Panel title="Details">
      <Facts
        of={{
          Subject: <Subject of={of} />,
          Operator: of.assignee?.name ?? 'Unclaimed',
          'Opened by': origins[of.origin],
          Follows: of.followsId && <CaseLink id={of.followsId} />,
          Regulation: of.regulation.toUpperCase(),
          Received: moment(of.receivedAt),
          Deadline: moment(of.deadline) + (of.extendedAt ? ', extended' : ''),
          Closed: of.closedAt && moment(of.closedAt),
          Inventory: (
            <Anchor component={Link} to={`/inventory/${inventory.id}`}>
              {shortId(inventory.checksum)}
              {!inventory.isCurrent && ', superseded'}
            </Anchor>
          ),
          Revision: of.revision,
          'Case ID': <Mono>{of.id}</Mono>,
        }}
      />
    </Panel>
  );
}
