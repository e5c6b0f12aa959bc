import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Receipt } from '../../api/schemas/handling.ts';
import { Facts, Mono } from '../shared/facts.tsx';
import { exactMoment } from '../shared/format.ts';
import { Notice } from '../shared/notice.tsx';
import { Panel } from '../shared/page.tsx';

export function ReceiptPanel({ receipt, action }: { receipt: Receipt; action?: ReactNode }): ReactNode {
  const isAccepted = receipt.outcome === 'accepted';
  return (
    <>
      <Notice
        tone={isAccepted ? 'good' : 'info'}
        title={isAccepted ? 'The case is completed' : 'The proposal is rejected'}
        action={action}
      >
        {!isAccepted && 'The case keeps its status, and its operator can propose again.'}
      </Notice>
      <Panel title="Receipt">
        <Facts
          of={{
            Case: <Mono>{receipt.caseId}</Mono>,
            Proposal: <Mono>{receipt.proposalId}</Mono>,
            'Manifest checksum': <Mono>{receipt.manifestChecksum}</Mono>,
            Decided: exactMoment(receipt.decidedAt),
            Reason: receipt.reason,
          }}
        />
        {/* The receipt's own words, which are those that the reviewer accepted. */}
        {isAccepted && <Text c="dimmed">{receipt.meaning}</Text>}
      </Panel>
    </>
  );
}
