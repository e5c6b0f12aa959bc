import { readFile, writeFile } from 'node:fs/promises';
import { report, sideBySide } from './measure.ts';
import { shapes } from './shapes.ts';
import { largeSubject } from './subject.ts';

async function peakMegabytes(pid: number): Promise<number> {
  return Number(/VmHWM:\s*(\d+) kB/.exec(await readFile(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024;
}

await using parts = new AsyncDisposableStack();
const subjects = await Array.fromAsync(
  [100_000, 1_000_000, 10_000_000],
  async (rows) => [`${rows.toLocaleString('en')} rows`, parts.use(await largeSubject(shapes.plain, rows))] as const,
);

const peaks = new Map<string, number[]>();
const times = await sideBySide(
  Object.fromEntries(
    subjects.map(([name, subject]) => [
      name,
      async (): Promise<number> => {
        await subject.reset();
        // Forgets the peak so far, since the one of the worker's start would hide this one.
        await writeFile(`/proc/${subject.worker.pid}/clear_refs`, '5');
        const ms = await subject.byQuietus();
        peaks.getOrInsert(name, []).push(await peakMegabytes(subject.worker.pid));
        return ms;
      },
    ]),
  ),
);
report('Ten times the rows: time', times, { against: '1,000,000 rows' });
report("Ten times the rows: the worker's peak resident memory", Object.fromEntries(peaks), { unit: 'MB' });
