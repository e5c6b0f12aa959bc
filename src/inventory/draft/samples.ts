import { columnOf, isJson, relation, type Catalog, type Column, type Table } from '../../stores/postgres/catalog.ts';
import { failedWith, type Connection } from '../../stores/postgres/connection.ts';
import { raw, sql, type Sql } from '../../stores/postgres/sql.ts';
import { columnsOf } from './names.ts';
import { polymorphicIn, type Polymorphic } from './polymorphic.ts';

/** What the first rows of the tables show, and the catalog does not. */
export interface Samples {
  /** The paths of keys that lead to values, such as `user.id`. */
  readonly jsonPaths: ReadonlyMap<Column, readonly string[]>;
  /** The types that a polymorphic reference names. */
  readonly typeNames: ReadonlyMap<Column, readonly string[]>;
}

/** No value leaves the database, nor a key that is not a plain word. */
const pathsIn = (table: Table, column: Column): Sql => sql`
  with recursive node (path, value) as (
    (select '{}'::text[], ${columnOf(table, column.name)}::jsonb from ${relation(table)} limit 200)
    union all
    select path || entry.key, entry.value
    from node, jsonb_each(case jsonb_typeof(node.value) when 'object' then node.value end) entry
    where cardinality(path) < 4 and entry.key ~ '^[A-Za-z_]{1,40}$')
  select array(select distinct array_to_string(path, '.') from node
    where path <> '{}' and jsonb_typeof(value) in ('string', 'number', 'array') order by 1 limit 500)`;

const typesIn = ({ table, type }: Polymorphic): Sql => sql`
  select array(select distinct name::text from (select ${raw(type)} as name from ${relation(table)} limit 50000) seen
    where name is not null order by 1 limit 200)`;

const isReadable = ({ kind, isPartition, canSelect }: Table): boolean =>
  (kind === 'table' || kind === 'partitioned') && !isPartition && canSelect;

export async function readSamples(connection: Connection, catalog: Catalog): Promise<Samples> {
  // A column that cannot be sampled is still drafted, as one that may hold anything.
  const read = (query: Sql): Promise<string[]> =>
    connection.value<string[]>(query).catch((error: unknown) => {
      if (failedWith(error, /^(22|42501|55P03)/)) return [];
      throw error;
    });
  const samples = { jsonPaths: new Map<Column, string[]>(), typeNames: new Map<Column, string[]>() };
  for (const table of catalog.tables.filter(isReadable)) {
    for (const column of columnsOf(table).filter(isJson)) {
      samples.jsonPaths.set(column, await read(pathsIn(table, column)));
    }
  }
  for (const reference of polymorphicIn(catalog).filter(({ table }) => isReadable(table))) {
    samples.typeNames.set(reference.column, await read(typesIn(reference)));
  }
  return samples;
}
