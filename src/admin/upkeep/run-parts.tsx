import type { ReactNode } from 'react';
import type { Replay } from '../../api/schemas/ledger.ts';
import { words } from '../shared/format.ts';
import { Notice } from '../shared/notice.tsx';
import { Tag } from '../shared/tag.tsx';

type Run = Pick<Replay, 'status' | 'blockers'>;

const tones = { awaiting_approval: 'warn', running: 'busy', completed: 'good', failed: 'bad' } as const;

export const refreshMsFor = (runs: readonly (Run | undefined)[] = []): number =>
  runs.some((run) => run?.status === 'running') ? 1000 : 15_000;

export function RunTag({ of: { status } }: { of: Run }): ReactNode {
  return <Tag tone={tones[status]}>{words(status)}</Tag>;
}

export function RunBlockers({ of: { blockers } }: { of: Run }): ReactNode {
  return blockers.map(({ code, message }) => (
    <Notice key={code + message} tone="bad" title={words(code)}>
      <span className="typed">{message}</span>
    </Notice>
  ));
}
