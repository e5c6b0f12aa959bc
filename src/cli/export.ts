import { pipeline } from 'node:stream/promises';
import { stringify } from 'csv-stringify/sync';
import { exportedCase, type ExportedCase, type ExportPage } from '../api/schemas/export.ts';
import { request } from './client.ts';
import type { Output } from './output.ts';

interface ExportOptions extends Output {
  readonly from: string;
  readonly to: string;
  readonly format: 'csv' | 'jsonl';
}

const columns = Object.keys(exportedCase.shape);

/**
 * Marks as text whatever could begin a formula. That is not only a cell's start: a spreadsheet that expects semicolons
 * or tabs ignores the quotes, and splits the cell.
 */
function defused(cell: string): string {
  return cell.replaceAll(/\p{Cc}/gu, ' ').replaceAll(/(?<=^|[;,])(?=[\s"]*[=+\-@＝＋－＠])/g, "'");
}

function csv(cases: ExportedCase[], isFirst: boolean): string {
  // Without the byte-order mark, Excel misreads names that are not ASCII.
  return stringify(cases, {
    columns,
    header: isFirst,
    bom: isFirst,
    record_delimiter: 'windows',
    cast: { string: defused },
  });
}

const jsonLines = (cases: ExportedCase[]): string => cases.map((line) => `${JSON.stringify(line)}\n`).join('');

async function* pages({ from, to, format, json }: ExportOptions): AsyncIterable<string> {
  const write = json || format === 'jsonl' ? jsonLines : csv;
  const query = new URLSearchParams({ from, to });
  for (;;) {
    const { cases, next } = await request<ExportPage>('operator', `/admin/export?${query.toString()}`);
    yield write(cases, !query.has('after'));
    if (!next) return;
    query.set('after', next);
  }
}

export async function exportCases(options: ExportOptions): Promise<void> {
  await pipeline(pages(options), process.stdout, { end: false }).catch((error: NodeJS.ErrnoException) => {
    // A reader such as `head` has seen enough.
    if (error.code !== 'EPIPE') throw error;
  });
}
