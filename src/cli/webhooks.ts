import type { NewWebhook, WebhookList } from '../api/schemas/webhooks.ts';
import { path, request } from './client.ts';
import { print, table, type Output } from './output.ts';

/** Exits 1 while a delivery is failing, so that a monitor can run it. */
export async function list(output: Output): Promise<number> {
  const answer = await request<WebhookList>('administrator', '/admin/webhooks');
  const rows = answer.targets.map(({ id, url, waiting, failing, abandoned, lastFailure, lastFailedAt }) => [
    id,
    url,
    waiting,
    failing,
    abandoned,
    lastFailure ? `${lastFailure} at ${lastFailedAt}` : '',
  ]);
  const header = ['TARGET', 'URL', 'WAITING', 'FAILING', 'ABANDONED', 'LAST FAILURE'];
  print(output, answer, rows.length > 0 ? table([header, ...rows]) : 'There are no webhook targets.');
  return answer.targets.some(({ lastFailure }) => lastFailure) ? 1 : 0;
}

export async function add(url: string, output: Output): Promise<void> {
  const added = await request<NewWebhook>('administrator', '/admin/webhooks', { url });
  print(
    output,
    added,
    `Target ${added.id} is added. Store its secret now, since it is not shown again:\n${added.secret}`,
  );
}

export async function remove(id: string, output: Output): Promise<void> {
  print(output, await request('administrator', path`/admin/webhooks/${id}/remove`, {}), `Target ${id} is removed.`);
}

export async function retry(id: string, output: Output): Promise<void> {
  const answer = await request('administrator', path`/admin/webhooks/${id}/retry`, {});
  print(output, answer, `The failed deliveries to ${id} are being tried again.`);
}
