import type { Connection } from './connection.ts';
import { newestExecutions, orEmpty } from './journal.ts';
import { parameter, sql } from './sql.ts';

/**
 * Every execution up to `position` in the ledger is verified in this journal. A restore rewinds the watermark together
 * with the entries that it vouches for, so it stays true, and only what follows it need be compared.
 */
export interface Watermark {
  readonly position: number;
  /** The control database's name for that position. */
  readonly token: string;
}

export interface JournalHead {
  readonly watermark: Watermark;
  readonly newest: readonly string[];
}

export async function readHead(connection: Connection): Promise<JournalHead> {
  const [row] = await orEmpty(
    connection.promptly<{ watermark: Watermark | null; newest: string[] }>(
      `select (select to_json(w) from quietus.watermark w) as watermark, ${newestExecutions} as newest`,
    ),
  );
  return { watermark: row?.watermark ?? { position: 0, token: '' }, newest: row?.newest ?? [] };
}

/** One statement tests the claim and makes it, so that a restore in the meantime cannot be vouched for. */
export async function raiseWatermark(
  connection: Connection,
  from: Watermark | undefined,
  executionIds: readonly string[],
  to: Watermark,
): Promise<void> {
  const follows = from
    ? sql`exists (select from quietus.watermark where token = ${parameter(from.token, 'text')})`
    : sql`true`;
  await connection.change(sql`
    insert into quietus.watermark (position, token) select ${parameter(to.position, 'bigint')}, ${parameter(to.token, 'text')}
    where ${follows} and ${parameter(executionIds.length, 'bigint')} = (select count(*) from quietus.executions
      where id = any (${parameter(executionIds, 'uuid[]')}) and verified_at is not null)
    on conflict (only_row) do update set position = excluded.position, token = excluded.token`);
}
