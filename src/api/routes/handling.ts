import { z } from 'zod';
import { actorIn, staffIn } from '../../auth/authenticate.ts';
import { getCase } from '../../cases/read-case.ts';
import type { Actor } from '../../cases/services.ts';
import { getProposal, proposeHandling } from '../../handling/proposals.ts';
import { awaitReview, requestReview } from '../../handling/reviews.ts';
import type { App, Context } from '../context.ts';
import { id, idParams } from '../schemas/common.ts';
import {
  handling,
  proposal,
  proposalRequest,
  receipt,
  reviewRequest,
  undecided,
  type Receipt,
  type ReviewRequest,
} from '../schemas/handling.ts';
import { staffNames } from '../views/common.ts';
import { handlingView, proposalView } from '../views/handling.ts';

const base = '/admin/privacy-system-handling';
const reviewPatienceMs = 5000;
const tags = ['Reviewed handling'];
const caseParams = z.object({ caseId: id });

/** Records the decision, signals the workflow and waits a little. Null means that it has not decided yet. */
async function review(
  { control, changes, dispatcher }: Context,
  by: Actor,
  proposalId: string,
  body: ReviewRequest,
): Promise<Receipt | null> {
  const attempt = await requestReview(control, by, proposalId, body);
  const isOnItsWay = attempt.outcome === null && (await dispatcher.review(attempt.caseId, attempt.id));
  const final = await awaitReview(control, changes, attempt, isOnItsWay ? reviewPatienceMs : 0);
  return final && receipt.parse(final.receipt);
}

export function handlingRoutes(app: App, context: Context): void {
  const { control } = context;

  app.get(
    `${base}/cases/:caseId`,
    {
      schema: {
        tags,
        summary: "Get a case's eligibility and proposals",
        params: caseParams,
        response: { 200: handling },
      },
    },
    ({ principal, params }) => handlingView(control, params.caseId, staffIn(principal)),
  );

  app.post(
    `${base}/cases/:caseId`,
    {
      schema: {
        tags,
        summary: 'Propose the handling of the seven domains',
        params: caseParams,
        body: proposalRequest,
        response: { 200: proposal, 201: proposal },
      },
    },
    async ({ principal, params: { caseId }, body }, reply) => {
      const isNew = await proposeHandling(context, actorIn(principal), caseId, body);
      const [made, of, names] = await Promise.all([
        getProposal(control, body.id),
        getCase(control, caseId),
        staffNames(control),
      ]);
      return reply.status(isNew ? 201 : 200).send(proposalView(made, of, names));
    },
  );

  app.post(
    `${base}/:id/review`,
    {
      schema: {
        tags,
        summary: 'Complete the case, or reject the proposal',
        description: 'After a 202, send the identical request again to learn the outcome.',
        params: idParams,
        body: reviewRequest,
        response: { 200: receipt, 202: undecided },
      },
    },
    async ({ principal, params, body }, reply) => {
      const final = await review(context, actorIn(principal), params.id, body);
      return final
        ? reply.status(200).send(final)
        : reply.status(202).send({ status: 'pending', proposalId: params.id });
    },
  );
}
