import { z } from 'zod';
import { id, text, timestamp } from './common.ts';

/** POST /admin/webhooks */
export const webhookRequest = z.strictObject({ url: text(2000) });
export const newWebhook = z.object({ id, secret: z.string().describe('Signs the calls. It is not shown again') });

/** GET /admin/webhooks, and the answer of POST /admin/webhooks/:id/remove and /retry */
export const webhookList = z.object({
  targets: z.array(
    z.object({
      id,
      url: z.string().describe('Without its query, which may hold a token'),
      createdAt: timestamp,
      waiting: z.number().describe('Events not yet tried'),
      failing: z.number().describe('Events that failed, and will be tried again'),
      abandoned: z.number().describe('Events that failed for three days. They wait for a retry by hand'),
      lastFailure: z.string().nullable(),
      lastFailedAt: timestamp.nullable(),
    }),
  ),
});

export type NewWebhook = z.infer<typeof newWebhook>;
export type WebhookList = z.infer<typeof webhookList>;
