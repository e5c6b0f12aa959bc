import type { Hold } from '../api/schemas/holds.ts';
import { path, request } from './client.ts';
import { day, print, table, type Output } from './output.ts';

export async function list(output: Output): Promise<void> {
  const answer = await request<{ holds: Hold[] }>('operator', '/admin/holds');
  const rows = answer.holds.map(({ id, subject, kind, placedAt, reason }) => [
    id,
    subject,
    kind,
    day(placedAt),
    reason,
  ]);
  print(
    output,
    answer,
    rows.length > 0 ? table([['HOLD', 'SUBJECT', 'KIND', 'PLACED', 'REASON'], ...rows]) : 'No hold is in force.',
  );
}

export async function place(
  subject: string,
  { json, ...grounds }: Output & { kind: string; reason: string },
): Promise<void> {
  const hold = await request<Hold>('operator', '/admin/holds', { id: crypto.randomUUID(), subject, ...grounds });
  print({ json }, hold, `Hold ${hold.id} is in force, and no batch is running for the subject.`);
}

export async function lift(id: string, output: Output): Promise<void> {
  print(output, await request<Hold>('operator', path`/admin/holds/${id}/lift`, {}), `Hold ${id} is lifted.`);
}
