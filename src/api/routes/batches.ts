import { openListedCases } from '../../cases/open-list.ts';
import { Refusal } from '../../control/refusal.ts';
import type { App, Context } from '../context.ts';
import { problemOf } from '../problem-of.ts';
import { batchRequest, batchResults } from '../schemas/batches.ts';

// The reconciler starts the rest at its own pace, so that a backlog does not bury the requests of today.
const maxStartedAtOnce = 25;

export function batchRoutes(app: App, context: Context): void {
  app.post(
    '/v1/erasures/batch',
    {
      config: { access: 'key_or_staff' },
      bodyLimit: 2 * 1024 * 1024,
      schema: {
        tags: ['Erasures'],
        summary: 'Open a case for each listed subject that has none',
        description: 'It does not wait for revocation. Sending a key again never opens a second case.',
        body: batchRequest,
        response: { 200: batchResults },
      },
    },
    async ({ principal, body }) => {
      if (!('apiKey' in principal)) throw new Refusal('not_permitted', { detail: 'A list needs an API key.' });
      const verdicts = await openListedCases(context, principal, body);
      const opened = verdicts.flatMap(({ outcome, caseId }) => (outcome === 'opened' ? caseId! : []));
      if (opened.length <= maxStartedAtOnce) context.dispatcher.wakeAll(opened);
      return {
        results: verdicts.map(({ refusal, ...verdict }) => ({ ...verdict, problem: refusal && problemOf(refusal) })),
      };
    },
  );
}
