import { readFile } from 'node:fs/promises';
import { report, sideBySide } from './measure.ts';
import { shapes } from './shapes.ts';
import { largeSubject } from './subject.ts';

async function peakMegabytes(pid: number): Promise<number> {
  return Number(/VmHWM:\s*(\d+) kB/.exec(await readFile(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024;
}

await using small = await largeSubject(shapes.plain, 200_000);
await using large = await largeSubject(shapes.plain, 2_000_000);
const subjects = Object.entries({ '200,000 rows': small, '2,000,000 rows': large });

const peaks = new Map<string, number[]>();
const times = await sideBySide(
  Object.fromEntries(
    subjects.map(([name, subject]) => [
      name,
      async (): Promise<number> => {
        await subject.reset();
        const ms = await subject.byQuietus();
        peaks.getOrInsert(name, []).push(await peakMegabytes(subject.worker.pid));
        return ms;
      },
    ]),
  ),
);
report('Ten times the rows: time', times, { against: '200,000 rows' });
report("Ten times the rows: the worker's peak resident memory", Object.fromEntries(peaks), { unit: 'MB' });
