import type { z } from 'zod';
import { actorIn } from '../../auth/authenticate.ts';
import { refuseCaseAddresses } from '../../cases/free-text.ts';
import { proposeRuling } from '../../cases/rulings.ts';
import type { Actor } from '../../cases/services.ts';
import type { App, Context } from '../context.ts';
import { approval, caseDetail, extension, identityVerification, rulingRequest } from '../schemas/cases.ts';
import { id, identityEvidence, idParams, noBody } from '../schemas/common.ts';
import { caseDetailView } from '../views/case-detail.ts';

const common = { tags: ['Cases'], response: { 200: caseDetail } };

export function caseActionRoutes(app: App, context: Context): void {
  const { control, dispatcher } = context;

  /** The command checks the capability. Every action answers with the case as it then is. */
  function action<Body>(
    name: string,
    summary: string,
    body: z.ZodType<Body>,
    act: (by: Actor, caseId: string, body: Body) => Promise<void>,
  ): void {
    app.post(
      `/admin/cases/:id/${name}`,
      { schema: { ...common, summary, params: idParams, body } },
      async (request) => {
        await act(actorIn(request.principal), request.params.id, request.body as Body);
        return caseDetailView(context, request.params.id);
      },
    );
  }

  action('claim', 'Assign the case to yourself, or take it over', noBody, (by, caseId) =>
    control.call('claim_case', { ...by, case: caseId }),
  );

  action('identity', 'Record the identity evidence', identityEvidence, async (by, caseId, evidence) => {
    await refuseCaseAddresses(control, caseId, Object.values(evidence));
    await control.call('record_identity', { ...by, case: caseId, ...evidence });
  });

  action(
    'verify-identity',
    'Verify evidence that was corrected after the execution',
    identityVerification,
    (by, caseId, body) => control.call('verify_identity', { ...by, case: caseId, ...body }),
  );

  action(
    'approve',
    'Verify the identity evidence, approve the plan and start its execution',
    approval,
    async (by, caseId, body) => {
      await control.call('approve_case', { ...by, case: caseId, ...body });
      await dispatcher.wake(caseId);
    },
  );

  action('replan', 'Move a blocked case to the newest inventory, for approval', noBody, async (by, caseId) => {
    await control.call('replan_case', { ...by, case: caseId });
    await dispatcher.wake(caseId);
  });

  action('extend', 'Extend the deadline, once', extension, async (by, caseId, { reason }) => {
    await refuseCaseAddresses(control, caseId, [reason]);
    await control.call('extend_deadline', { ...by, case: caseId, reason });
  });

  action('rulings', "Propose a ruling on a blocker's concerns", rulingRequest, (by, caseId, body) =>
    proposeRuling(control, by, caseId, body),
  );

  app.post(
    '/admin/cases/:id/rulings/:rulingId/approve',
    {
      schema: {
        ...common,
        summary: 'Approve a ruling, and resume the case',
        params: idParams.extend({ rulingId: id }),
        body: noBody,
      },
    },
    async ({ principal, params }) => {
      await control.call('approve_ruling', { ...actorIn(principal), case: params.id, ruling: params.rulingId });
      await dispatcher.wake(params.id);
      return caseDetailView(context, params.id);
    },
  );
}
