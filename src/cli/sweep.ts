import type { Sweep } from '../api/schemas/ledger.ts';
import { awaitRun, blockerText } from './await-run.ts';
import { path, request } from './client.ts';
import { paragraphs, print, table, type Output } from './output.ts';
import { rulesText } from './report-text.ts';

function reportText({ id, status, rules, undated, blockers }: Sweep): string {
  const undatedRows = undated.map(({ table: name, rows }) => [name, rows.toLocaleString('en')]);
  return paragraphs(
    `Sweep ${id} has ${status}.\n${rulesText(rules)}`,
    undated.length > 0 && `Rows with no date, which no sweep will take:\n${table(undatedRows, '  ')}`,
    ...blockers.map(blockerText),
  );
}

export async function sweep(options: Output & { wait?: boolean }): Promise<number> {
  const started = await request<Sweep>('operator', '/admin/sweeps', {});
  if (!options.wait) {
    print(options, started, `Sweep ${started.id} is under way.`);
    return 0;
  }
  const ended = await awaitRun(() => request<Sweep>('operator', path`/admin/sweeps/${started.id}`));
  print(options, ended, reportText(ended));
  return ended.status === 'completed' ? 0 : 1;
}
