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

export type DateOrder = 'dmy' | 'mdy';

const months = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');
const timeOfDay = /[T, ]+(\d\d?)(:\d\d(?::\d\d(?:\.\d+)?)?)\s?([AP]M)?\s?(Z|UTC|[+-]\d\d(?::?\d\d)?)?$/i;
const twoDigits = (value: string | number): string => String(value).padStart(2, '0');

function isoDate(text: string, order: DateOrder | undefined): string | undefined {
  const parts = text.toLowerCase().split(/[-/., ]+/);
  if (parts.length !== 3) return undefined;
  const [first = '', second = '', third = ''] = parts.map((part) =>
    twoDigits(months.indexOf(part.slice(0, 3)) + 1 || part),
  );
  if (first.length === 4) return `${first}-${second}-${third}`;
  const named = parts.findIndex((part) => /^[a-z]/.test(part));
  const canBeDayFirst = named < 0 ? Number(second) <= 12 : named === 1;
  const canBeMonthFirst = named < 0 ? Number(first) <= 12 : named === 0;
  const isAmbiguous = third.length === 2 || (canBeDayFirst && canBeMonthFirst && first !== second);
  if (isAmbiguous && !order) return undefined;
  const isDayFirst = order && named < 0 ? order === 'dmy' : canBeDayFirst;
  return `${third.replace(/^\d\d$/, '20$&')}-${isDayFirst ? `${second}-${first}` : `${first}-${second}`}`;
}

/** A date that could be read two ways needs an order. With no offset, it is in UTC. */
export function readTime(cell: string, column: string, order: DateOrder | undefined): string {
  if (cell.length > 100) throw new BadLine(`Its ${column} is too long to be a date.`);
  if (/^\d{5}(\.\d+)?$/.test(cell))
    throw new BadLine(
      `Its ${column}, ${cell}, is a spreadsheet's day number. Format the column as a date, and save again.`,
    );
  const [clock = '', hour = '0', rest = ':00', half, offset = 'Z'] = timeOfDay.exec(cell) ?? [];
  const date = isoDate(cell.slice(0, cell.length - clock.length), order);
  const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : hour;
  try {
    return Temporal.Instant.from(`${date}T${twoDigits(hours)}${rest}${offset.replace(/utc/i, 'Z')}`).toString();
  } catch {
    throw new BadLine(
      `Its ${column}, ${cell}, is not a date that can be read only one way. Write it as 2027-01-31, or pass the right --date-order.`,
    );
  }
}
