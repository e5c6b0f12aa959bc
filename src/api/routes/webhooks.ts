import { actorIn } from '../../auth/authenticate.ts';
import type { Control } from '../../control/control.ts';
import { addTarget, targetsWithBacklogs } from '../../webhooks/targets.ts';
import type { App, Context } from '../context.ts';
import { idParams, noBody } from '../schemas/common.ts';
import { newWebhook, webhookList, webhookRequest, type WebhookList } from '../schemas/webhooks.ts';
import { iso } from '../views/common.ts';

const tags = ['Webhooks'];
const response = { 200: webhookList };
const commands = [
  ['remove', 'remove_webhook_target', 'Remove a target, and drop what it has not received'],
  ['retry', 'retry_webhooks', "Try a target's failed deliveries again now"],
] as const;

async function listView(control: Control): Promise<WebhookList> {
  const targets = await targetsWithBacklogs(control);
  return {
    targets: targets.map(({ url, createdAt, ...target }) => ({
      ...target,
      url: url.replace(/[?#].*/s, ''),
      createdAt: iso(createdAt),
    })),
  };
}

export function webhookRoutes(app: App, { control }: Context): void {
  app.get(
    '/admin/webhooks',
    { schema: { tags, summary: 'List targets, and how their deliveries stand', response } },
    () => listView(control),
  );

  app.post(
    '/admin/webhooks',
    { schema: { tags, summary: 'Add a target', body: webhookRequest, response: { 201: newWebhook } } },
    async ({ principal, body }, reply) =>
      reply.status(201).send(await addTarget(control, actorIn(principal, 'administer'), body.url)),
  );

  for (const [action, command, summary] of commands) {
    app.post(
      `/admin/webhooks/:id/${action}`,
      { schema: { tags, summary, params: idParams, body: noBody, response } },
      async ({ principal, params }) => {
        await control.call(command, { ...actorIn(principal), target: params.id });
        return listView(control);
      },
    );
  }
}
