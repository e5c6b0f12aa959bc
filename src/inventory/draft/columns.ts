import { isJson, primaryKeyOf, type Column, type Table } from '../../stores/postgres/catalog.ts';
import { uniqueIndexesOn } from '../checks/values.ts';
import type { ValueEntry } from '../format.ts';
import { columnsOf, isEmail, isNamedState, isOpaque, looksPersonal } from './names.ts';
import type { Ground, Proposal } from './proposal.ts';

const emailForm = '{}@erased.invalid';
const roomForEmail = 32;

const blanks: Record<string, ValueEntry> = {
  date: '1970-01-01',
  timestamp: '1970-01-01',
  timestamptz: '1970-01-01T00:00:00Z',
  inet: '0.0.0.0',
  macaddr: '00:00:00:00:00:00',
  point: '(0,0)',
  bytea: '',
  tsvector: '',
  ...Object.fromEntries(['int2', 'int4', 'int8', 'numeric', 'float4', 'float8'].map((type) => [type, 0])),
};

/** A value that the column can take and that says nothing. Undefined when none is known. */
function blankFor(table: Table, column: Column): ValueEntry | undefined {
  const unique = uniqueIndexesOn(table, column.name);
  if (!column.notNull && !unique.some(({ nullsCollide }) => nullsCollide)) return null;
  const room = column.maxLength ?? Infinity;
  if (column.base.isText) {
    if (isEmail(column) && room >= roomForEmail) return { placeholder: emailForm };
    return unique.length > 0 ? { placeholder: '{}' } : 'erased'.slice(0, room);
  }
  if (unique.length > 0) return undefined;
  if (column.base.element) return [];
  return isJson(column) ? {} : blanks[column.base.name];
}

export interface Remains {
  readonly set: Record<string, ValueEntry>;
  readonly keep: string[];
}

/** Divides the columns of a row that stays into those to blank and those to keep. */
export function remainsOf(
  { subject, identifiers, links }: Ground,
  { table, action, owned, match = {} }: Pick<Proposal, 'table' | 'action' | 'owned' | 'match'>,
): Remains {
  const remains: Remains = { set: {}, keep: [] };
  const fixed = new Set([
    ...(table === subject.table ? subject.witness : []),
    ...links.from(table).flatMap(({ columns, onDelete }) => (onDelete ? columns.map(({ name }) => name) : [])),
  ]);
  const sources = Object.values(identifiers).filter((entry) => entry.table === table.label);
  const tells = (column: Column): boolean =>
    looksPersonal(column) ||
    isOpaque(column) ||
    column.base.name === 'tsvector' ||
    sources.some((entry) => entry.column === column.name) ||
    (column.base.isText && (action === 'redact' ? !isNamedState(column) : /^(name|description)$/i.test(column.name)));
  for (const column of columnsOf(table).filter(({ generated }) => !generated)) {
    const { name } = column;
    const source = Object.hasOwn(match, name) ? match[name]! : undefined;
    const isAddress = source !== undefined && (identifiers[source]?.kind ?? 'id') !== 'id';
    if (!isAddress && (source !== undefined || primaryKeyOf(table).includes(name))) continue;
    const blanked = isAddress
      ? !column.base.element
      : (owned || action === 'redact') && !fixed.has(name) && tells(column);
    const value = blanked ? blankFor(table, column) : undefined;
    if (value === undefined) remains.keep.push(name);
    else remains.set[name] = value;
  }
  return remains;
}
