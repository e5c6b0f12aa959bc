import { stripVTControlCharacters } from 'node:util';

export interface Output {
  readonly json?: boolean;
}

/** What people typed may hold escape sequences, which a terminal would obey. */
export function plain(text: string): string {
  return stripVTControlCharacters(text).replaceAll(/[^\P{Cc}\n]/gu, ' ');
}

export function print({ json }: Output, data: unknown, text: string): void {
  console.log(json ? JSON.stringify(data, null, 2) : plain(text));
}

export function table(rows: readonly (readonly (string | number)[])[], indent = ''): string {
  const cells = rows.map((row) => row.map((cell) => plain(String(cell)).replaceAll('\n', ' ')));
  const widths = cells[0]?.map((_, column) => Math.max(...cells.map((row) => row[column]?.length ?? 0))) ?? [];
  return cells
    .map(
      (row) =>
        indent +
        row
          .map((cell, column) => cell.padEnd(widths[column] ?? 0))
          .join('  ')
          .trimEnd(),
    )
    .join('\n');
}

export function paragraphs(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}

export const day = (timestamp: string): string => timestamp.slice(0, 10);
