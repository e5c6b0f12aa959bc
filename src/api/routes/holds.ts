import { actorIn } from '../../auth/authenticate.ts';
import { getHold, holdsInForce, placeHold } from '../../cases/holds.ts';
import type { App, Context } from '../context.ts';
import { idParams, noBody } from '../schemas/common.ts';
import { hold, holdList, holdRequest, type Hold } from '../schemas/holds.ts';
import { staffNames } from '../views/common.ts';
import { holdView } from '../views/hold.ts';

const tags = ['Holds'];

export function holdRoutes(app: App, context: Context): void {
  const { control, dispatcher } = context;
  const show = async (id: string): Promise<Hold> =>
    holdView(control.keys, await getHold(control, id), await staffNames(control));

  app.get(
    '/admin/holds',
    { schema: { tags, summary: 'List the holds in force', response: { 200: holdList } } },
    async () => {
      const [holds, names] = await Promise.all([holdsInForce(control), staffNames(control)]);
      return { holds: holds.map((row) => holdView(control.keys, row, names)) };
    },
  );

  app.post(
    '/admin/holds',
    {
      schema: {
        tags,
        summary: 'Place a hold, and wait for running batches to stop',
        body: holdRequest,
        response: { 200: hold },
      },
    },
    async ({ principal, body }) => {
      await placeHold(context, actorIn(principal, 'hold'), body, (caseIds) => dispatcher.wakeAll(caseIds));
      return show(body.id);
    },
  );

  app.post(
    '/admin/holds/:id/lift',
    { schema: { tags, summary: 'Lift a hold', params: idParams, body: noBody, response: { 200: hold } } },
    async ({ principal, params }) => {
      dispatcher.wakeAll(await control.call('lift_hold', { ...actorIn(principal), hold: params.id }));
      return show(params.id);
    },
  );
}
