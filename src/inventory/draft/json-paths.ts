import { columnOf, isJson, relation, type Catalog, type Column } from '../../stores/postgres/catalog.ts';
import { failedWith, type Connection } from '../../stores/postgres/connection.ts';
import { parameter, sql } from '../../stores/postgres/sql.ts';
import { columnsOf } from './names.ts';

/** The paths of keys that lead to values, such as `user.id`. */
export type JsonPaths = ReadonlyMap<Column, readonly string[]>;

const sampledRows = 200;

/** Reads the keys of each JSON column's first rows. No value leaves the database, nor a key that is not a plain word. */
export async function sampleJsonPaths(connection: Connection, catalog: Catalog): Promise<JsonPaths> {
  const paths = new Map<Column, string[]>();
  const readable = catalog.tables.filter(
    (table) => ['table', 'partitioned'].includes(table.kind) && !table.isPartition && table.canSelect,
  );
  for (const table of readable) {
    for (const column of columnsOf(table).filter(isJson)) {
      const query = sql`
        with recursive node (path, value) as (
          (select '{}'::text[], ${columnOf(table, column.name)}::jsonb from ${relation(table)} limit ${parameter(sampledRows, 'int')})
          union all
          select path || entry.key, entry.value
          from node, jsonb_each(case jsonb_typeof(node.value) when 'object' then node.value end) entry
          where cardinality(path) < 4 and entry.key ~ '^[A-Za-z_]{1,40}$')
        select array(select distinct array_to_string(path, '.') from node
          where path <> '{}' and jsonb_typeof(value) in ('string', 'number', 'array') order by 1 limit 500)`;
      // A column that cannot be sampled is still drafted as one that may hold anything.
      const found = await connection.value<string[]>(query).catch((error: unknown) => {
        if (failedWith(error, /^(22|42501|55P03)/)) return [];
        throw error;
      });
      paths.set(column, found);
    }
  }
  return paths;
}
