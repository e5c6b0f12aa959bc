import { Presets, SingleBar } from 'cli-progress';
import { maxBatchSize, type BatchResult } from '../../api/schemas/batches.ts';
import { request } from '../client.ts';
import { paragraphs, print, type Output } from '../output.ts';
import { readList, type Fault, type List, type ListOptions } from './read-list.ts';

const maxLinesShown = 50;

export interface EraseListOptions extends Output, ListOptions {
  readonly dryRun?: boolean;
}

type Entry = List['entries'][number];
type Answered = Entry & { readonly result: BatchResult };

async function send(entries: readonly Entry[], dryRun: boolean): Promise<Answered[]> {
  const format = `${dryRun ? 'Checking' : 'Opening'} {bar} {value}/{total}`;
  const bar = new SingleBar({ format, barsize: 24, clearOnComplete: true }, Presets.shades_classic);
  const answered: Answered[] = [];
  bar.start(entries.length, 0);
  try {
    for (let start = 0; start < entries.length; start += maxBatchSize) {
      const batch = entries.slice(start, start + maxBatchSize);
      const body = { dryRun, requests: batch.map((entry) => entry.request) };
      const { results } = await request<{ results: BatchResult[] }>('application', '/v1/erasures/batch', body);
      answered.push(...batch.map((entry, index) => ({ ...entry, result: results[index]! })));
      bar.update(answered.length);
    }
    return answered;
  } finally {
    bar.stop();
  }
}

/** A key that stands twice is one request, unless its lines disagree on when it is due. */
function withoutRepeats(entries: readonly Entry[]): { distinct: Entry[]; conflicts: Fault[] } {
  const termsOf = ({ request: { receivedAt, notBefore, regulation } }: Entry): string =>
    [receivedAt, notBefore, regulation].join();
  const groups = [...Map.groupBy(entries, (entry) => entry.request.subject).values()];
  const conflicts = groups.flatMap(([first, ...others]) =>
    others
      .filter((other) => termsOf(other) !== termsOf(first!))
      .map(({ line }) => ({ line, message: `Line ${first!.line} has the same key on other terms. Keep one of them.` })),
  );
  return { distinct: groups.map(([first]) => first!), conflicts };
}

function faultOf({ line, request: { subject }, result: { outcome, problem, caseId, status } }: Answered): Fault[] {
  if (problem) return [{ line, message: `${subject}: ${problem.detail} (${problem.code})` }];
  if (outcome !== 'left_alone') return [];
  const cause =
    status === 'cancelled'
      ? `Its case ${caseId} was cancelled`
      : `It was erased in case ${caseId}, and the account that has this key now may be someone else's`;
  return [{ line, message: `${subject}: ${cause}. If its holder has asked since, use \`quietus erase KEY\`.` }];
}

function faultsText(file: string, faults: readonly Fault[]): string {
  const lines = faults.slice(0, maxLinesShown).map(({ line, message }) => `${file}:${line}  ${message}`);
  if (faults.length > lines.length) lines.push(`and ${faults.length - lines.length} more, which --json lists.`);
  return lines.join('\n');
}

function printOutcome(file: string, answered: Answered[], notRead: string[], options: EraseListOptions): number {
  const count = (wanted: BatchResult['outcome']): number =>
    answered.filter(({ result }) => result.outcome === wanted).length;
  const faults = answered.flatMap(faultOf);
  const lines = answered.map(({ line, request: { subject }, result }) => ({ line, subject, ...result }));
  const done = options.dryRun ? `Would open ${count('ready')} case(s)` : `Opened ${count('opened')} case(s)`;
  print(
    options,
    { opened: count('opened'), notRead, faults, lines },
    paragraphs(
      faultsText(file, faults),
      notRead.length > 0 && `Not read: ${notRead.join(', ')}.`,
      `${done}. ${count('has_case')} subject(s) had one already${faults.length > 0 ? `, and ${faults.length} got none` : ''}.`,
    ),
  );
  return faults.length > 0 ? 1 : 0;
}

/** Checks every line, in the file and against the accounts, before it opens any case. */
export async function eraseList(file: string, options: EraseListOptions): Promise<number> {
  const { entries, faults: unreadable, notRead } = await readList(file, options);
  const { distinct, conflicts } = withoutRepeats(entries);
  const checked = await send(distinct, true);
  const refused = checked.filter(({ result }) => result.problem).flatMap(faultOf);
  const faults = [...unreadable, ...conflicts, ...refused].toSorted((a, b) => a.line - b.line);
  if (faults.length > 0) {
    const detail = `No case was opened. Mend or remove the ${faults.length} line(s), and run this again.`;
    const hint = refused[0]?.line === 1 && 'If line 1 is a header, name its column with --column.';
    print(
      options,
      { code: 'invalid_list', detail, opened: 0, faults },
      paragraphs(faultsText(file, faults), hint, detail),
    );
    return 1;
  }
  if (options.dryRun) return printOutcome(file, checked, notRead, options);

  const ready = checked.filter(({ result }) => result.outcome === 'ready');
  const opened = await send(ready, false).catch((error: Error) => {
    console.error('Some cases may be open. Running this again opens only the rest.');
    throw error;
  });
  const byLine = new Map([...checked, ...opened].map((entry) => [entry.line, entry]));
  return printOutcome(file, [...byLine.values()], notRead, options);
}
