import { z } from 'zod';
import { requireGuards } from '../../control/control.ts';
import { Refusal } from '../../control/refusal.ts';
import type { App, Context } from '../context.ts';

const common = { tags: ['Health'], security: [], response: { 200: z.object({ status: z.literal('ok') }) } };
const ok = { status: 'ok' } as const;

export function healthRoutes(app: App, { control }: Context): void {
  app.get('/healthz', { schema: { ...common, summary: 'Whether the process is alive' } }, () => ok);

  app.get(
    '/readyz',
    { schema: { ...common, summary: 'Whether the control database answers, with its guards intact' } },
    async () => {
      await requireGuards(control.call).catch((error: unknown) => {
        throw error instanceof Refusal
          ? error
          : new Refusal('not_ready', { detail: 'The control database does not answer.' });
      });
      return ok;
    },
  );
}
