import type { ReactNode } from 'react';
import type { Status } from '../../api/schemas/common.ts';
import { words } from './format.ts';

export type Tone = 'plain' | 'info' | 'busy' | 'good' | 'warn' | 'bad';

export const statusTones: Record<Status, Tone> = {
  scheduled: 'plain',
  awaiting_approval: 'warn',
  erasing: 'busy',
  blocked: 'bad',
  awaiting_review: 'info',
  completed: 'good',
  cancelled: 'plain',
};

export function Tag({ tone = 'plain', children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return (
    <span className="tag" data-tone={tone}>
      {children}
    </span>
  );
}

export function StatusTag({ status }: { status: Status }): ReactNode {
  return <Tag tone={statusTones[status]}>{words(status)}</Tag>;
}

const actionTones: Record<string, Tone> = { delete: 'bad', redact: 'warn', unlink: 'info' };

export function ActionTag({ action }: { action: string }): ReactNode {
  return <Tag tone={actionTones[action]}>{action}</Tag>;
}
