import { setTimeout as sleep } from 'node:timers/promises';
import { Presets, SingleBar } from 'cli-progress';
import type { Replay } from '../api/schemas/ledger.ts';
import { plain } from './output.ts';

const pollMs = 100;

type Run = Pick<Replay, 'status' | 'blockers'> & Partial<Pick<Replay, 'progress'>>;

/** Follows a replay or a sweep to its end. An outage heals by itself, so it is told of once, and waited out. */
export async function awaitRun<Seen extends Run>(look: () => Promise<Seen>): Promise<Seen> {
  const bar = new SingleBar(
    { format: '{bar} {percentage}%', barsize: 24, clearOnComplete: true },
    Presets.shades_classic,
  );
  const told = new Set<string>();
  bar.start(1, 0);
  try {
    for (; ; await sleep(pollMs)) {
      const run = await look();
      if (run.status !== 'running') return run;
      bar.update(run.progress ?? 0);
      for (const { message } of run.blockers) {
        if (!told.has(message)) console.error(`\n${plain(message)}`);
        told.add(message);
      }
    }
  } finally {
    bar.stop();
  }
}

export const blockerText = ({ code, message }: Run['blockers'][number]): string => `${message} (${code})`;
