import { callerIn } from '../../auth/authenticate.ts';
import { openCase } from '../../cases/open-case.ts';
import { getCase, type Case } from '../../cases/read-case.ts';
import { isSuppressed } from '../../cases/subjects.ts';
import { Refusal } from '../../control/refusal.ts';
import type { App, Context } from '../context.ts';
import { idParams, noBody } from '../schemas/common.ts';
import * as schemas from '../schemas/erasures.ts';
import { acknowledgementView, erasureView, reportView } from '../views/erasure.ts';

const revocationPatienceMs = 10_000;
const config = { access: 'key_or_staff' } as const;
const tags = ['Erasures'];

const isAnswerable = (of: Case): boolean => of.revokedAt !== null || of.status !== 'erasing';

async function startAndAwaitRevocation(
  { control, changes, dispatcher }: Context,
  id: string,
  isNew: boolean,
): Promise<Case> {
  const look = (): Promise<Case> => getCase(control, id);
  const earlier = isNew ? undefined : await look();
  if (earlier && isAnswerable(earlier)) return earlier;
  return (await dispatcher.start(id)) ? changes.until(id, revocationPatienceMs, look, isAnswerable) : look();
}

export function erasureRoutes(app: App, context: Context): void {
  const { control, dispatcher } = context;
  const { acknowledgement, erasure, report } = schemas;
  const one = { tags, params: idParams, response: { 200: erasure } };

  app.post(
    '/v1/erasures',
    {
      config,
      schema: {
        tags,
        summary: 'Erase a subject',
        description:
          '200 once identifiers are captured and authorities revoked; 202 when the request is only recorded. Neither promises physical deletion.',
        body: schemas.erasureRequest,
        response: { 200: acknowledgement, 202: acknowledgement },
      },
    },
    async ({ principal, body }, reply) => {
      if (!('apiKey' in principal))
        throw new Refusal('not_permitted', { detail: 'Staff open a case with POST /admin/cases.' });
      const of = await startAndAwaitRevocation(context, body.id, await openCase(context, principal, body));
      return reply.status(of.revokedAt ? 200 : 202).send(await acknowledgementView(control, of));
    },
  );

  app.get('/v1/erasures/:id', { config, schema: { ...one, summary: 'See where a case stands' } }, async ({ params }) =>
    erasureView(context, await getCase(control, params.id)),
  );

  app.get(
    '/v1/erasures/:id/report',
    { config, schema: { ...one, summary: 'Get the erasure report', response: { 200: report } } },
    async ({ params }) => reportView(context, await getCase(control, params.id)),
  );

  app.post(
    '/v1/erasures/:id/resume',
    { config, schema: { ...one, summary: 'Try a blocked case again now', body: noBody } },
    async ({ principal, params: { id } }) => {
      const wasBlocked = await control.call<boolean>('resume_case', { ...callerIn(principal, 'operate'), case: id });
      const resumed = await getCase(control, id);
      if (wasBlocked) await dispatcher.wake(id);
      return erasureView(context, resumed);
    },
  );

  app.post(
    '/v1/erasures/:id/cancel',
    { config, schema: { ...one, summary: 'Cancel a case before its first write', body: noBody } },
    async ({ principal, params: { id } }) => {
      await control.call('cancel_case', { ...callerIn(principal, 'operate'), case: id });
      await dispatcher.wake(id);
      return erasureView(context, await getCase(control, id));
    },
  );

  app.post(
    '/v1/suppressions/check',
    {
      config,
      schema: {
        tags,
        summary: 'Ask whether an ID belongs to someone erased',
        body: schemas.suppressionQuery,
        response: { 200: schemas.suppression },
      },
    },
    async ({ body }) => ({ suppressed: await isSuppressed(context, body.identifier, body.value) }),
  );
}
