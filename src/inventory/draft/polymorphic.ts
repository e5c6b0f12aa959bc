import { escapeLiteral } from 'pg';
import type { Catalog, Column, Table } from '../../stores/postgres/catalog.ts';
import { quote } from '../../stores/postgres/sql.ts';
import { columnsOf, nounOf, singular, snake, stemOf } from './names.ts';

/** A column that refers to one table or another, as `owner_id` does beside `owner_type`. */
export interface Polymorphic {
  readonly table: Table;
  readonly column: Column;
  /** SQL for the name of the row's type. */
  readonly type: string;
}

function byDiscriminator(table: Table): Polymorphic[] {
  const byName = new Map(columnsOf(table).map((column) => [snake(column.name), column]));
  return columnsOf(table).flatMap((column) => {
    const stem = stemOf(column.name);
    const type = stem && ['type', 'kind', 'table', 'class'].map((word) => byName.get(`${stem}_${word}`)).find(Boolean);
    if (!type) return [];
    const name = /^[a-z][a-z\d_]*$/.test(type.name) ? type.name : quote(type.name);
    return [{ table, column, type: name + (type.base.isText ? '' : '::text') }];
  });
}

/** Django keeps the names of types in a table of their own. */
function byContentType({ foreignKeys }: Catalog): Polymorphic[] {
  return foreignKeys.flatMap(({ table, columns: [own = ''], target }) => {
    const column = table.columns.get('object_id') ?? table.columns.get('object_pk');
    if (!column || target.name !== 'django_content_type') return [];
    const type = `(select t.app_label || '_' || t.model from ${target.sqlName} t where t.id = ${quote(table.name)}.${quote(own)})`;
    return [{ table, column, type }];
  });
}

export function polymorphicIn(catalog: Catalog): Polymorphic[] {
  const keyed = new Set(
    catalog.foreignKeys.flatMap(({ table, columns }) => columns.map((name) => table.columns.get(name))),
  );
  const tables = catalog.tables.filter(({ kind, isPartition }) => kind !== 'view' && !isPartition);
  return [...tables.flatMap(byDiscriminator), ...byContentType(catalog)].filter(({ column }) => !keyed.has(column));
}

/** Each table that the column refers to, with the condition under which it does. `always` is among them, seen or not. */
export function targetsOf(
  { type }: Polymorphic,
  seen: readonly string[],
  byNoun: ReadonlyMap<string, readonly Table[]>,
  always: Table,
): Map<Table, string> {
  // `Admin::User` is admin_users where there is such a table, and `App\Models\User` is users.
  const tablesOf = (name: string): readonly Table[] =>
    byNoun.get(singular(name)) ?? byNoun.get(singular(name.split(/[:\\.]/).at(-1)!)) ?? [];
  const spellings = Map.groupBy(seen, (name) => (tablesOf(name).includes(always) ? always : tablesOf(name)[0]));
  const among = (names: readonly string[]): string => `in (${[...new Set(names)].map(escapeLiteral).join(', ')})`;
  const targets = new Map([[always, `lower(${type}) ${among([nounOf(always), always.name.toLowerCase()])}`]]);
  for (const [table, names] of spellings) if (table) targets.set(table, `${type} ${among(names)}`);
  return targets;
}
