import type { ReactNode } from 'react';
import { count } from './format.ts';
import type { Tone } from './tag.tsx';

const hourMs = 3600_000;

export function TimeLeft({ deadline }: { deadline: string }): ReactNode {
  const hours = (Date.parse(deadline) - Date.now()) / hourMs;
  const span = Math.abs(hours);
  const amount = span < 24 ? count(Math.floor(span), 'hour') : count(Math.floor(span / 24), 'day');
  const tone: Tone = hours < 0 ? 'bad' : hours < 7 * 24 ? 'warn' : 'plain';
  return (
    <span className="toned" data-tone={tone} style={{ whiteSpace: 'nowrap', fontWeight: tone === 'plain' ? 400 : 600 }}>
      {span < 1 ? 'Under an hour' : amount} {hours < 0 ? 'overdue' : 'left'}
    </span>
  );
}
