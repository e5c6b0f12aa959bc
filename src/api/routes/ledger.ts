import { actorIn } from '../../auth/authenticate.ts';
import { listReplays } from '../../ledger/replays.ts';
import { ledgerStatus } from '../../ledger/status.ts';
import { getSweep, listSweeps } from '../../ledger/sweeps.ts';
import type { App, Context } from '../context.ts';
import { idParams, noBody } from '../schemas/common.ts';
import * as schemas from '../schemas/ledger.ts';
import { staffNames } from '../views/common.ts';
import { ledgerStatusView, replayDetailView, replayView, sweepView } from '../views/ledger.ts';

const tags = ['Ledger'];

function statusRoutes(app: App, context: Context): void {
  const { control, dispatcher } = context;
  const answer = { tags, response: { 200: schemas.ledgerStatus } };

  app.get(
    '/admin/ledger',
    { config: { access: 'key_or_staff' }, schema: { ...answer, summary: 'See whether anything was restored' } },
    async () => ledgerStatusView(await ledgerStatus(context)),
  );

  app.post(
    '/admin/ledger/acknowledge-restore',
    {
      schema: {
        ...answer,
        summary: 'Let work go on after a restore of the control database',
        body: schemas.restoreAcknowledgement,
      },
    },
    async ({ principal, body: { id, reason } }) => {
      dispatcher.wakeAll(await control.call('acknowledge_restore', { ...actorIn(principal), restore: id, reason }));
      return ledgerStatusView(await ledgerStatus(context));
    },
  );
}

function replayRoutes(app: App, { control, dispatcher }: Context): void {
  const { replayDetail, replayList, replayRequest, findingsQuery } = schemas;
  const one = { tags, params: idParams, response: { 200: replayDetail } };
  const startIfDue = async (id: string): Promise<schemas.ReplayDetail> => {
    const replay = await replayDetailView(control, id);
    if (replay.status === 'running') await dispatcher.start(id, 'replayLedger');
    return replay;
  };

  app.get('/admin/replays', { schema: { tags, summary: 'List replays', response: { 200: replayList } } }, async () => {
    const [rows, names] = await Promise.all([listReplays(control), staffNames(control)]);
    return { replays: rows.map((row) => replayView(row, names)) };
  });

  app.post(
    '/admin/replays',
    { schema: { tags, summary: 'Replay the ledger', body: replayRequest, response: { 202: replayDetail } } },
    async ({ principal, body }, reply) => {
      const id = await control.call<string>('request_replay', { ...actorIn(principal), ...body });
      return reply.status(202).send(await startIfDue(id));
    },
  );

  app.get(
    '/admin/replays/:id',
    { schema: { ...one, summary: 'Get a replay, and the cases that it did not erase', querystring: findingsQuery } },
    ({ params, query }) => replayDetailView(control, params.id, query.after),
  );

  app.post(
    '/admin/replays/:id/approve',
    { schema: { ...one, summary: "Approve a replay's rulings on ambiguous subjects", body: noBody } },
    async ({ principal, params }) => {
      await control.call('approve_replay', { ...actorIn(principal), replay: params.id });
      return startIfDue(params.id);
    },
  );
}

function sweepRoutes(app: App, { control, dispatcher }: Context): void {
  const { sweep, sweepList } = schemas;
  const show = async (id: string): Promise<schemas.Sweep> =>
    sweepView(await getSweep(control, id), await staffNames(control));

  app.get('/admin/sweeps', { schema: { tags, summary: 'List sweeps', response: { 200: sweepList } } }, async () => {
    const [rows, names] = await Promise.all([listSweeps(control), staffNames(control)]);
    return { sweeps: rows.map((row) => sweepView(row, names)) };
  });

  app.post(
    '/admin/sweeps',
    { schema: { tags, summary: 'Run the retention rules now', body: noBody, response: { 202: sweep } } },
    async ({ principal }, reply) => {
      const id = await control.call<string>('request_sweep', { ...actorIn(principal) });
      await dispatcher.start(id, 'sweepRetention');
      return reply.status(202).send(await show(id));
    },
  );

  app.get(
    '/admin/sweeps/:id',
    { schema: { tags, summary: 'Get a sweep', params: idParams, response: { 200: sweep } } },
    ({ params }) => show(params.id),
  );
}

export function ledgerRoutes(app: App, context: Context): void {
  for (const addRoutes of [statusRoutes, replayRoutes, sweepRoutes]) addRoutes(app, context);
}
