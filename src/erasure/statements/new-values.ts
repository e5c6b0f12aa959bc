import type { Assignment, NewValue } from '../../inventory/model.ts';
import { columnOf, type Column, type Table } from '../../stores/postgres/catalog.ts';
import { always, parameter, raw, sql, type Sql } from '../../stores/postgres/sql.ts';
import { bound, type Values } from './frame.ts';

type Placeholder = Extract<NewValue, { kind: 'placeholder' }>;

// No digits and no vowels: neither a word nor a hex digest of something personal can pass for a token.
const tokenAlphabet = 'bcdfghjkmnpqrstv';

export const asType = (value: Sql, { type }: Column): Sql => sql`(${value})::${raw(type)}`;

function hasForm(value: Sql, { before, after, length }: Placeholder): Sql {
  const [start, end] = [before, after].map((text) => text.replaceAll(/[!-/:-@[-`{-~]/g, '\\$&'));
  return sql`${value}::text ~ ${parameter(`^${start}[${tokenAlphabet}]{${length}}${end}$`, 'text')}`;
}

function filled(current: Sql, placeholder: Placeholder): Sql {
  const [before, after] = [parameter(placeholder.before, 'text'), parameter(placeholder.after, 'text')];
  const random = raw(`left(encode(sha256(uuid_send(gen_random_uuid())), 'hex'), ${placeholder.length})`);
  const token = sql`translate(${random}, '0123456789abcdef', '${raw(tokenAlphabet)}')`;
  return sql`case when ${hasForm(current, placeholder)} then ${current}::text else ${before} || ${token} || ${after} end`;
}

/** What `set` gives the column. */
export function newValue(table: Table, { column, value }: Assignment, values?: Values): Sql {
  if (value.kind === 'literal') return parameter(value.value, column.type);
  if (value.kind === 'sql') return asType(bound(value.expression, values), column);
  return asType(value.kind === 'placeholder' ? filled(columnOf(table, column.name), value) : raw('null'), column);
}

/** Whether the assignment would change the row. Values are compared as text, since some types have no equality. */
export function differs(table: Table, assignment: Assignment, values?: Values): Sql {
  const { value, column } = assignment;
  const current = columnOf(table, column.name);
  if (value.kind === 'without') return always;
  if (value.kind === 'null') return sql`${current} is distinct from null`;
  if (value.kind === 'placeholder') return sql`(${hasForm(current, value)}) is not true`;
  return sql`${current}::text collate "C" is distinct from (${newValue(table, assignment, values)})::text`;
}
