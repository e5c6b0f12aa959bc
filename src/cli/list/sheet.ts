import { CsvError, parse } from 'csv-parse/sync';

const delimiters = [',', ';', '\t', '|'];
const maxRowsAboveHeader = 20;

export interface SheetRow {
  readonly line: number;
  readonly cells: readonly string[];
}

export interface Sheet {
  /** Absent from a bare list of keys. */
  readonly header?: readonly string[];
  readonly rowsAboveHeader: number;
  readonly rows: readonly SheetRow[];
}

/** So that `Received at`, `received_at` and `receivedAt` are one name. */
export const folded = (name: string): string => name.toLowerCase().replaceAll(/[\s_-]/g, '');

function rowsOf(bytes: Buffer, delimiter: string | string[], to?: number): SheetRow[] {
  const rows: SheetRow[] = [];
  let line = 1;
  parse(bytes, {
    bom: true,
    delimiter,
    to,
    ltrim: true,
    record_delimiter: ['\r\n', '\n', '\r'],
    relax_column_count: true,
    relax_quotes: true,
    on_record(cells) {
      rows.push({ line, cells: cells.map((cell) => cell.trim()) });
      line += cells.join().split(/\r\n?|\n/).length;
      return null;
    },
  });
  return rows.filter(({ cells }) => cells.some(Boolean));
}

/** The separator is the one under which an early row names the key's column, among the most other columns. */
function findHeader(bytes: Buffer, keyColumn: string): { delimiter: string; header: SheetRow } | undefined {
  const candidates = delimiters.flatMap((delimiter) => {
    try {
      const header = rowsOf(bytes, delimiter, maxRowsAboveHeader + 1).find(({ cells }) =>
        cells.some((cell) => folded(cell) === folded(keyColumn)),
      );
      return header ? { delimiter, header } : [];
    } catch {
      return [];
    }
  });
  return candidates.toSorted((a, b) => b.header.cells.length - a.header.cells.length)[0];
}

function sheetOf(bytes: Buffer, column: string | undefined): Sheet {
  const found = findHeader(bytes, column ?? 'subject');
  if (found) {
    const { header, delimiter } = found;
    const all = rowsOf(bytes, delimiter);
    const above = all.findIndex(({ line }) => line === header.line);
    return { header: header.cells, rowsAboveHeader: above, rows: all.slice(above + 1) };
  }
  if (column) throw new Error(`None of its first ${maxRowsAboveHeader} rows has a column named ${column}.`);
  const rows = rowsOf(bytes, [',', ';', '\t']);
  const wide = rows.find(({ cells }) => cells.slice(1).some(Boolean));
  if (wide) {
    throw new Error(
      `Line ${wide.line} has several columns, and none is headed "subject". Name the one with the keys: --column NAME.`,
    );
  }
  return { rowsAboveHeader: 0, rows };
}

/** Reads a table as a spreadsheet saves it, leaving out empty rows and whatever stands above the header. */
export function readSheet(bytes: Buffer, column: string | undefined): Sheet {
  if (/^(504b0304|d0cf11e0)/.test(bytes.toString('hex', 0, 4))) throw new Error('It is a workbook. Save it as CSV.');
  try {
    return sheetOf(bytes, column);
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw new Error('It is not valid CSV: a quotation mark is opened and never closed.', { cause: error });
  }
}
