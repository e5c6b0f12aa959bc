/** What is wrong with one line of a list. */
export class BadLine extends Error {}

const spreadsheetDigits = 15;
const remedy = 'Take it from its source again, into a column formatted as text';

/** `="0042"` is how exports tell a spreadsheet to leave a number alone. */
export function readKey(cell: string, areKeysExact: boolean): string {
  const marked = /^="([^"]+)"$/.exec(cell)?.[1];
  if (marked) return marked;
  if (!cell) throw new BadLine('It has no key.');
  if (/^[+-]?\d+([.,]\d+E[+-]?|E[+-])\d+$/i.test(cell)) {
    throw new BadLine(`A spreadsheet has rounded the key ${cell}. ${remedy}.`);
  }
  // Rounded like this, a key is still a key, and may well be a neighbour's.
  if (!areKeysExact && new RegExp(`^-?[1-9]\\d{${spreadsheetDigits - 1}}0+$`).test(cell)) {
    throw new BadLine(
      `The key ${cell} may have lost its last digits, since a spreadsheet keeps only ${spreadsheetDigits}. ${remedy}, and pass --exact-keys.`,
    );
  }
  return cell;
}

const yearFirst =
  /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[T ]+(\d\d?)(:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?)?$/i;

/** Only a date that begins with its year can be read one way. With no offset, it is in UTC. */
export function readTime(cell: string, column: string): string {
  const [, year, month = '', day = '', hour = '0', rest = ':00', offset = 'Z'] = yearFirst.exec(cell) ?? [];
  const [mm, dd, hh] = [month, day, hour].map((part) => part.padStart(2, '0'));
  try {
    return Temporal.Instant.from(`${year}-${mm}-${dd}T${hh}${rest}${offset.replace(/utc/i, 'Z')}`).toString();
  } catch {
    throw new BadLine(`Its ${column}, ${cell}, is not a date that can be read only one way. Write it as 2027-01-31.`);
  }
}
