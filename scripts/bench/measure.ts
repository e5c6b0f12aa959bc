import { parseArgs } from 'node:util';
import { table } from '../../src/cli/output.ts';

const { values, positionals } = parseArgs({
  options: { rounds: { type: 'string' }, objects: { type: 'string' } },
  allowPositionals: true,
});

/** Five, unless `--rounds` says otherwise. */
export const rounds = Number(values.rounds ?? 5);

export const objects = Number(values.objects ?? 20_000);

/** The parts that the command line names, or all of them. */
export function chosen<Part>(parts: Record<string, Part>): [string, Part][] {
  const unknown = positionals.find((name) => !Object.hasOwn(parts, name));
  if (unknown) throw new Error(`There is no "${unknown}". Choose among: ${Object.keys(parts).join(', ')}.`);
  return Object.entries(parts).filter(([name]) => positionals.length === 0 || positionals.includes(name));
}

export async function elapsedMs(work: () => unknown): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

export function percentile(samples: readonly number[], share: number): number {
  return samples.toSorted((a, b) => a - b)[Math.ceil(samples.length * share) - 1] ?? Number.NaN;
}

export const median = (samples: readonly number[]): number => percentile(samples, 0.5);

/** Each method gives one figure in each round. They take turns, so that a slow minute falls on all alike. */
export async function sideBySide<Name extends string>(
  methods: Record<Name, () => Promise<number>>,
): Promise<Record<Name, number[]>> {
  const entries = Object.entries<() => Promise<number>>(methods);
  const samples = entries.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [at, [, method]] of entries.entries()) samples[at]!.push(await method());
  }
  return Object.fromEntries(entries.map(([name], at) => [name, samples[at]])) as Record<Name, number[]>;
}

const figure = (value: number): string => value.toLocaleString('en', { maximumSignificantDigits: 3 });

/** Prints each median and range, and with `against`, its ratio to that row's median. */
export function report(
  title: string,
  samples: Record<string, readonly number[]>,
  { against, unit = 'ms' }: { against?: string; unit?: string } = {},
): void {
  const rows = Object.entries(samples).map(([name, figures]) => [
    name,
    `${figure(median(figures))} ${unit}`,
    `${figure(Math.min(...figures))} to ${figure(Math.max(...figures))}`,
    against ? `${figure(median(figures) / median(samples[against]!))}x` : '',
  ]);
  console.log(`\n${title}\n${table([['', 'median', 'range', against ? 'ratio' : ''], ...rows], '  ')}`);
}
