import { columnOf, relation, type Table } from './catalog.ts';
import type { Connection } from './connection.ts';
import { or, parameter, raw, sql, type Sql } from './sql.ts';

/** Rows by their physical address. A ctid is unique only within one partition. */
export type Rows = readonly { readonly partition: number; readonly addresses: string; readonly count: number }[];

const chunkRows = 1000;
const chunksPerFetch = 20;

const addressesIn = (array: string): string[] => array.slice(2, -2).split('","');

const rowsAt = (partition: number, addresses: readonly string[]): Rows => [
  { partition, addresses: `{"${addresses.join('","')}"}`, count: addresses.length },
];

export const countOf = (rows: Rows): number => rows.reduce((sum, { count }) => sum + count, 0);

export function among(table: Table, rows: Rows): Sql {
  // The subquery hides the length of the list, or the planner might prefer to read the whole table.
  const groups = rows.map(
    ({ partition, addresses }) =>
      sql`(${columnOf(table, 'ctid')} = any ((select ${parameter(addresses, 'tid[]')})::tid[]) and ${columnOf(table, 'tableoid')} = ${parameter(partition, 'oid')})`,
  );
  return or(...groups);
}

/** The rows among `rows` for which the condition still holds. IS TRUE keeps an index on the condition out of the plan. */
export const stillAmong = (table: Table, rows: Rows | undefined, condition: Sql): Sql =>
  rows ? sql`${among(table, rows)} and (${condition}) is true` : condition;

/**
 * Finds the rows in one scan and yields them in batches of the size wanted at that moment. A loop of LIMIT would
 * read its own dead rows again each time. The cursor outlives transactions, and holds no lock and no snapshot.
 */
export async function* scan(
  connection: Connection,
  table: Table,
  condition: Sql,
  size: () => number,
): AsyncGenerator<Rows> {
  await connection.change(sql`
    declare quietus_scan no scroll cursor with hold for
    select tableoid as partition, array_agg(ctid)::text as addresses
    from (select tableoid, ctid, row_number() over () / ${raw(`${chunkRows}`)} as chunk from ${relation(table)} where ${condition}) found
    group by chunk, tableoid`);
  try {
    const waiting = new Map<number, string[]>();
    for (let more = true; more;) {
      const chunks = await connection.script<Rows[number]>(`fetch ${chunksPerFetch} from quietus_scan`);
      more = chunks.length === chunksPerFetch;
      for (const { partition, addresses } of chunks) waiting.getOrInsert(partition, []).push(...addressesIn(addresses));
      for (const [partition, addresses] of waiting) {
        while (addresses.length >= (more && waiting.size <= chunksPerFetch ? size() : 1))
          yield rowsAt(partition, addresses.splice(0, size()));
        if (addresses.length === 0) waiting.delete(partition);
      }
    }
  } finally {
    await connection.tidy('close quietus_scan');
  }
}

/** At most `size` of the rows of one partition, and the rest. */
export function split(rows: Rows, size: number): [Rows, Rows] {
  const [group] = rows;
  if (!group || group.count <= size) return [rows, []];
  const addresses = addressesIn(group.addresses);
  return [rowsAt(group.partition, addresses.splice(0, size)), rowsAt(group.partition, addresses)];
}
