import { hash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { listedRequest, type ListedRequest } from '../../api/schemas/batches.ts';
import { cannotRead } from '../files.ts';
import { BadLine, readKey, readTime, type DateOrder } from './cells.ts';
import { folded, readSheet, type Sheet, type SheetRow } from './sheet.ts';

const maxBytes = 32 * 1024 * 1024;
const maxLines = 100_000;
const fields = ['subject', 'receivedAt', 'notBefore', 'regulation', 'method', 'reference'] as const;

type Field = (typeof fields)[number];

/** Where a line has no value of its own, the option of the same name stands in. */
export interface ListOptions extends Partial<Record<Exclude<Field, 'subject'>, string>> {
  readonly column?: string;
  readonly dateOrder?: DateOrder;
  readonly exactKeys?: boolean;
}

export interface Fault {
  readonly line: number;
  readonly message: string;
}

export interface List {
  readonly entries: { readonly line: number; readonly request: ListedRequest }[];
  readonly faults: Fault[];
  /** The parts of the file that were passed over. */
  readonly notRead: string[];
}

/** The field that each column holds, if any. */
function fieldsOf({ header }: Sheet, keyColumn = 'subject'): (Field | undefined)[] {
  const nameOf = (field: Field): string => folded(field === 'subject' ? keyColumn : field);
  const held = header?.map((name) => fields.find((field) => nameOf(field) === folded(name))) ?? ['subject' as const];
  const twice = held.findIndex((field, index) => field && held.indexOf(field) !== index);
  if (twice >= 0) throw new Error(`It has two columns named ${header?.[twice]}. Remove one.`);
  return held;
}

function requestOf({ cells }: SheetRow, held: (Field | undefined)[], options: ListOptions): ListedRequest {
  if (cells.slice(held.length).some(Boolean)) {
    throw new BadLine('It has more cells than the header, so a value may have been split. Put that value in quotes.');
  }
  const cell = (field: Field): string => cells[held.indexOf(field)] ?? '';
  if (fields.some((field) => /[\0\uFFFD]/.test(cell(field))))
    throw new BadLine('It is not UTF-8. Save the file as CSV UTF-8.');
  const time = (field: 'receivedAt' | 'notBefore'): string | undefined =>
    cell(field) ? readTime(cell(field), field, options.dateOrder) : options[field];
  const { data, error } = listedRequest.safeParse({
    subject: readKey(cell('subject'), options.exactKeys ?? false),
    identity: { method: cell('method') || options.method, reference: cell('reference') || options.reference },
    receivedAt: time('receivedAt'),
    notBefore: time('notBefore'),
    regulation: cell('regulation').toLowerCase() || options.regulation,
  });
  if (error)
    throw new BadLine(error.issues.map(({ path, message }) => `${String(path.at(-1))}: ${message}.`).join(' '));
  return data;
}

function notReadOf({ header = [], rowsAboveHeader }: Sheet, held: (Field | undefined)[]): string[] {
  const columns = header.filter((name, index) => name && !held[index]).map((name) => `the column "${name}"`);
  return rowsAboveHeader > 0 ? [`${rowsAboveHeader} row(s) above the header`, ...columns] : columns;
}

/** Passing over the day of the request would put off a legal deadline. */
function refuseUnreadDate({ header = [], rows }: Sheet, held: (Field | undefined)[], options: ListOptions): void {
  if (held.includes('receivedAt') || options.receivedAt) return;
  const holdsDates = (index: number): boolean =>
    rows.some(({ cells }) => /\d[-/. ].*\d\d|^\d{5}$/.test(cells[index]?.slice(0, 40) ?? ''));
  const name = header.find(
    (each, index) => !held[index] && /receiv|request|submit|^date$/i.test(each) && holdsDates(index),
  );
  if (name)
    throw new Error(`Its column "${name}" may say when each request came. Name it received_at, or pass --received-at.`);
}

function parseList(bytes: Buffer, options: ListOptions): List {
  if (bytes.length > maxBytes) throw new Error('It is larger than 32 MiB. Split it.');
  const sheet = readSheet(bytes, options.column);
  if (sheet.rows.length === 0) throw new Error('It lists no subjects.');
  if (sheet.rows.length > maxLines)
    throw new Error(`It lists more than ${maxLines.toLocaleString('en')} subjects. Split it.`);
  const held = fieldsOf(sheet, options.column);
  refuseUnreadDate(sheet, held, options);
  const list: List = { entries: [], faults: [], notRead: notReadOf(sheet, held) };
  // The file's name could hold a person's, and a reference is kept for good.
  const source = `list-${hash('sha256', bytes).slice(0, 12)}`;
  for (const row of sheet.rows) {
    const { line } = row;
    try {
      const reference = options.reference ?? `${source}-line-${line}`;
      list.entries.push({ line, request: requestOf(row, held, { ...options, reference }) });
    } catch (error) {
      if (!(error instanceof BadLine)) throw error;
      list.faults.push({ line, message: error.message });
    }
  }
  return list;
}

/** Throws when the file as a whole cannot be used. What is wrong with single lines is in `faults`. */
export async function readList(file: string, options: ListOptions): Promise<List> {
  const bytes = await buffer(createReadStream(file, { end: maxBytes })).catch(cannotRead(file));
  try {
    return parseList(bytes, options);
  } catch (error) {
    throw new Error(`Cannot use ${file}. ${(error as Error).message}`, { cause: error });
  }
}
