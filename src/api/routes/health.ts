import { z } from 'zod';
import { requireReady } from '../../control/control.ts';
import type { App, Context } from '../context.ts';

const common = { tags: ['Health'], security: [], response: { 200: z.object({ status: z.literal('ok') }) } };
const ok = { status: 'ok' } as const;

export function healthRoutes(app: App, { control }: Context): void {
  app.get('/healthz', { schema: { ...common, summary: 'Whether the process is alive' } }, () => ok);

  app.get(
    '/readyz',
    { schema: { ...common, summary: 'Whether the control database answers, with its guards intact' } },
    async () => {
      await requireReady(control);
      return ok;
    },
  );
}
