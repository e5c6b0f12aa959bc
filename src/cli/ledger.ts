import type { LedgerStatus } from '../api/schemas/ledger.ts';
import { request } from './client.ts';
import { paragraphs, print, type Output } from './output.ts';

const route = '/admin/ledger';

function statusText({ ok, executions, stores, controlRestore }: LedgerStatus): string {
  return paragraphs(
    ok && `No store needs a replay. Executions in the ledger: ${executions.toLocaleString('en')}.`,
    controlRestore?.message,
    controlRestore && `The newest erasure that it has lost began at ${controlRestore.newestLostAt}.`,
    ...stores.map(({ message }) => message),
  );
}

export async function status(output: Output): Promise<number> {
  const answer = await request<LedgerStatus>('anyone', route);
  print(output, answer, statusText(answer));
  return answer.ok ? 0 : 1;
}

export async function acknowledge({ json, reason }: Output & { reason: string }): Promise<number> {
  const before = await request<LedgerStatus>('administrator', route);
  if (!before.controlRestore) {
    print({ json }, before, 'No restore of the control database is waiting to be acknowledged.');
    return 0;
  }
  const { id } = before.controlRestore;
  const after = await request<LedgerStatus>('administrator', `${route}/acknowledge-restore`, { id, reason });
  print({ json }, after, paragraphs('The restore is acknowledged.', statusText(after)));
  return after.controlRestore ? 1 : 0;
}
