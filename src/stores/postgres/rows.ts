import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { columnOf, relation, type Table } from './catalog.ts';
import type { Connection } from './connection.ts';
import { or, parameter, raw, sql, type Sql } from './sql.ts';

/**
 * Rows by their physical address. A ctid is unique only within one partition. The addresses stay in the binary form of
 * an array's elements, since printing and parsing them would cost more than deleting the rows.
 */
export type Rows = readonly { readonly partition: number; readonly addresses: Buffer }[];

/** A length of four bytes, and a ctid of six. */
const addressBytes = 10;
const tidType = 27;
const fetchRows = 50_000;

/** It bounds the server's memory for a scan, to 50 MB. */
export const maxScanRows = 5_000_000;

let gc: NodeJS.GCFunction | undefined;

/** A scan leaves little but dead buffers behind, and V8 would let 64 MB of those pile up before it looked. */
function freeBuffers(): void {
  if (!gc) setFlagsFromString('--expose-gc');
  (gc ??= runInNewContext('gc') as NodeJS.GCFunction)({ type: 'minor' });
}

/** The aggregate that gives `Rows`, over a source with `tableoid` and `ctid`. */
export function addressesOf(table: Table, source: Sql, more: Sql = raw('')): Sql {
  const length = String.raw`'\x00000006'::bytea`;
  const columns = raw(`min(tableoid) as partition, ${length} || string_agg(tidsend(ctid), ${length}) as addresses`);
  const groups = table.descendants.length > 0 ? 'group by tableoid' : 'having count(*) > 0';
  return sql`select ${columns} ${more} from ${source} ${raw(groups)}`;
}

export const countOf = (rows: Rows): number =>
  rows.reduce((sum, { addresses }) => sum + addresses.length, 0) / addressBytes;

function tidArray(addresses: Buffer): Buffer {
  const [dimensions, hasNulls, lowerBound] = [1, 0, 1];
  const header = Int32Array.of(dimensions, hasNulls, tidType, addresses.length / addressBytes, lowerBound);
  const bytes = Buffer.alloc(header.byteLength);
  for (const [at, field] of header.entries()) bytes.writeInt32BE(field, at * header.BYTES_PER_ELEMENT);
  return Buffer.concat([bytes, addresses]);
}

export function among(table: Table, rows: Rows): Sql {
  // The subquery hides the length of the list, or the planner might prefer to read the whole table.
  const groups = rows.map(
    ({ partition, addresses }) =>
      sql`(${columnOf(table, 'ctid')} = any ((select ${parameter(tidArray(addresses), 'tid[]')})::tid[]) and ${columnOf(table, 'tableoid')} = ${parameter(partition, 'oid')})`,
  );
  return or(...groups);
}

/** The rows among `rows` for which the condition still holds. IS TRUE keeps an index on the condition out of the plan. */
export const stillAmong = (table: Table, rows: Rows | undefined, condition: Sql): Sql =>
  rows ? sql`${among(table, rows)} and (${condition}) is true` : condition;

/** At most `size` of the rows of one partition, and the rest. */
export function split(rows: Rows, size: number): [Rows, Rows] {
  const [group] = rows;
  if (!group || countOf([group]) <= size) return [rows, []];
  const { partition, addresses } = group;
  return [
    [{ partition, addresses: addresses.subarray(0, size * addressBytes) }],
    [{ partition, addresses: addresses.subarray(size * addressBytes) }],
  ];
}

/**
 * Finds up to `maxScanRows` rows in one scan, and yields them in batches of the size wanted at that moment. A loop of
 * LIMIT would read its own dead rows again each time. The cursor outlives transactions, and holds no lock or snapshot.
 */
export async function* scan(
  connection: Connection,
  table: Table,
  condition: Sql,
  size: () => number,
): AsyncGenerator<Rows> {
  const found = sql`(select tableoid, ctid from ${relation(table)} where ${condition} limit ${raw(`${maxScanRows}`)}) found`;
  const step = raw(`${fetchRows * addressBytes}`);
  await connection.change(sql`
    declare quietus_scan no scroll cursor with hold for
    select partition, substring(addresses from start for ${step}) as addresses
    from (${addressesOf(table, found)} offset 0) whole,
      lateral (select generate_series(1, length(addresses), ${step}) as start) starts`);
  try {
    for (let rest: Rows, batch: Rows; (rest = await connection.script('fetch quietus_scan')).length > 0;) {
      if (countOf(rest) === fetchRows) freeBuffers();
      while (rest.length > 0) {
        [batch, rest] = split(rest, size());
        yield batch;
      }
    }
  } finally {
    await connection.tidy('close quietus_scan');
  }
}
