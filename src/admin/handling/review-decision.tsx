import { Button, Group, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { ReasonField } from '../shared/command-form.tsx';
import { ConfirmationBox, useConfirmation } from '../shared/confirmation.tsx';
import { count } from '../shared/format.ts';
import { Notice } from '../shared/notice.tsx';
import { Panel } from '../shared/page.tsx';
import { useStaff } from '../shell/staff.ts';
import type { Signable } from './manifest.ts';
import type { Decision } from './send.ts';

export interface Decided {
  readonly decision: Decision;
  readonly reviewed: readonly Signable[];
}

export interface DecisionForm {
  /** Changes with every refresh of the cases. */
  sight: string;
  /** False during a refresh, and after one that failed. */
  isCurrent: boolean;
  reason: string;
  onReason: (reason: string) => void;
  onDecide: (decided: Decided) => void;
}

export function ReviewDecision(props: DecisionForm & { pending: Signable[]; isMany: boolean }): ReactNode {
  const { pending, isMany, sight, isCurrent, reason, onReason, onDecide } = props;
  const { capabilities, can } = useStaff();
  const confirmation = useConfirmation(`${sight}/${capabilities.join()}`);
  const completable = pending.filter(({ complete }) => complete.eligible);
  const rejectable = pending.filter(({ reject }) => reject.eligible);
  const hasReason = reason.trim() !== '';
  const isReady = confirmation.isGiven && isCurrent && hasReason && can('review');
  const leftOut = pending.length - completable.length;
  const meanings = new Set(pending.map(({ manifest }) => manifest.meaning));

  return (
    <Panel title="Your decision">
      {[...meanings].map((meaning) => (
        <Notice key={meaning} tone="info" title="What completion means">
          {meaning}
        </Notice>
      ))}
      <ReasonField value={reason} onChange={({ currentTarget }) => onReason(currentTarget.value)} />
      <ConfirmationBox
        of={confirmation}
        label={`I have inspected the evidence and the policies, and my decision is about exactly ${isMany ? 'these manifests' : 'this manifest'}`}
      />
      <Group justify="end" gap="xs">
        <Text c="dimmed" mr="auto">
          {isMany && leftOut > 0 && `${count(leftOut, 'case')} cannot be completed. `}
          {confirmation.isGiven && !hasReason && 'Give a reason to go on.'}
        </Text>
        <Button
          variant="default"
          disabled={!isReady || rejectable.length === 0}
          onClick={() => onDecide({ decision: 'reject', reviewed: rejectable })}
        >
          Reject {isMany ? count(rejectable.length, 'proposal') : 'the proposal'}
        </Button>
        <Button
          disabled={!isReady || completable.length === 0}
          onClick={() => onDecide({ decision: 'complete_handling', reviewed: completable })}
        >
          Complete {isMany ? count(completable.length, 'case') : 'the case'}
        </Button>
      </Group>
    </Panel>
  );
}
