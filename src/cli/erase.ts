import { setTimeout as sleep } from 'node:timers/promises';
import { Presets, SingleBar } from 'cli-progress';
import type { Command } from 'commander';
import type { Acknowledgement, Erasure, Report } from '../api/schemas/erasures.ts';
import { path, request } from './client.ts';
import type { EraseListOptions } from './list/erase-list.ts';
import { paragraphs, print } from './output.ts';
import { reportText } from './report-text.ts';

const pollMs = 200;

interface EraseOptions extends EraseListOptions {
  readonly from?: string;
  readonly wait?: boolean;
  readonly id?: string;
}

/** An outage heals by itself, so the wait goes on through it. */
function isMoving({ status, blockers }: Erasure): boolean {
  return status === 'erasing' || (status === 'blocked' && blockers.every(({ code }) => code === 'store_unavailable'));
}

async function watch(id: string): Promise<Erasure> {
  const bar = new SingleBar({ format: '{bar} {note}', barsize: 24, clearOnComplete: true }, Presets.shades_classic);
  bar.start(1, 0, { note: 'starting' });
  try {
    for (;;) {
      const erasure = await request<Erasure>('application', path`/v1/erasures/${id}`);
      if (!isMoving(erasure)) return erasure;
      const scopes = erasure.execution?.scopes ?? [];
      const rows = scopes.map(({ rules }) => rules.reduce((sum, rule) => sum + rule.rows, 0));
      const total = rows.reduce((sum, inScope) => sum + inScope, 0);
      // The last part of the bar is the verification.
      bar.setTotal(scopes.length + 1);
      bar.update(rows.filter(Boolean).length, {
        note: erasure.blockers[0]?.message ?? `${total.toLocaleString('en')} rows so far`,
      });
      await sleep(pollMs);
    }
  } finally {
    bar.stop();
  }
}

async function eraseOne(subject: string, options: EraseOptions): Promise<number> {
  const { id = crypto.randomUUID(), method, reference = `cli-${id}`, receivedAt, notBefore, regulation } = options;
  const body = { id, subject, identity: { method, reference }, receivedAt, notBefore, regulation };
  const answer = await request<Acknowledgement>('application', '/v1/erasures', body);
  if (!options.wait) {
    const state =
      answer.status === 'deleted'
        ? 'Access is revoked, and the erasure is under way'
        : 'It is recorded, and access is not yet revoked';
    print(options, answer, `Opened case ${id}. ${state}.`);
    return 0;
  }
  const { status, blockers } = await watch(id);
  const report = await request<Report>('application', path`/v1/erasures/${id}/report`);
  print(
    options,
    { ...report, blockers },
    paragraphs(reportText(report), ...blockers.map(({ code, message }) => `${message} (${code})`)),
  );
  return status === 'blocked' || status === 'cancelled' ? 1 : 0;
}

export async function erase(subject: string | undefined, options: EraseOptions, command: Command): Promise<number> {
  const { from, column, dateOrder, exactKeys, dryRun } = options;
  if (from !== undefined && subject === undefined)
    return (await import('./list/erase-list.ts')).eraseList(from, options);
  if (from !== undefined || subject === undefined) command.error('error: give either a key or --from');
  // Above all, --dry-run must never be ignored.
  if (column || dateOrder || exactKeys || dryRun)
    command.error('error: --column, --date-order, --exact-keys and --dry-run need --from');
  return eraseOne(subject, options);
}
