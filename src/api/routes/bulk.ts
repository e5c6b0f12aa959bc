import type { FastifyBaseLogger, FastifyError } from 'fastify';
import pMap from 'p-map';
import { actorIn, staffIn } from '../../auth/authenticate.ts';
import { getCase } from '../../cases/read-case.ts';
import type { Actor } from '../../cases/services.ts';
import { Refusal } from '../../control/refusal.ts';
import { getProposal, proposeHandling } from '../../handling/proposals.ts';
import { awaitReview, requestReview } from '../../handling/reviews.ts';
import type { App, Context } from '../context.ts';
import { problemFor } from '../problems.ts';
import * as schemas from '../schemas/bulk.ts';
import { receipt, type Receipt } from '../schemas/handling.ts';
import { staffNames } from '../views/common.ts';
import { handlingView, proposalView } from '../views/handling.ts';

// Well under the size of the connection pools, so that other requests still get through.
const concurrency = 3;
const reviewPatienceMs = 5000;
const tags = ['Many at once'];

/** Runs the single-case command for each item, so that one refusal leaves the others alone. */
async function each<Item extends { id: string }, Value>(
  log: FastifyBaseLogger,
  items: readonly Item[],
  run: (item: Item) => Promise<Value>,
): Promise<schemas.Results<Value>> {
  const resultOf = (item: Item): Promise<schemas.Result<Value>> =>
    run(item).then(
      (value) => ({ id: item.id, value }),
      (error: FastifyError) => ({ id: item.id, problem: problemFor(error, log) }),
    );
  return { results: await pMap(items, resultOf, { concurrency }) };
}

const byId = (ids: readonly string[]): { id: string }[] => ids.map((id) => ({ id }));

/** Signals every workflow before it waits for any, so that the whole list shares one wait. */
async function reviewAll(
  { control, changes, dispatcher }: Context,
  by: Actor,
  { proposals, ...decided }: schemas.BulkReview,
  log: FastifyBaseLogger,
): Promise<schemas.Results<Receipt | 'pending'>> {
  let isTemporalUp = true;
  const { results: attempts } = await each(log, proposals, async ({ id, manifestChecksum }) => {
    const attempt = await requestReview(control, by, id, { ...decided, manifestChecksum });
    if (attempt.outcome === null && isTemporalUp && !(await dispatcher.review(attempt.caseId, attempt.id))) {
      isTemporalUp = false;
    }
    return attempt;
  });
  const deadline = Date.now() + (isTemporalUp ? reviewPatienceMs : 0);
  const { results } = await each(log, attempts, async ({ value: attempt }) => {
    const final = attempt && (await awaitReview(control, changes, attempt, Math.max(0, deadline - Date.now())));
    return final ? receipt.parse(final.receipt) : ('pending' as const);
  });
  return { results: attempts.map(({ id, problem }, index) => (problem ? { id, problem } : results[index]!)) };
}

export function bulkRoutes(app: App, context: Context): void {
  const { control } = context;
  const { caseSelection, bulkProposal, bulkReview } = schemas;

  app.post(
    '/admin/bulk/inspect',
    {
      schema: {
        tags,
        summary: "Get each case's eligibility and proposals",
        body: caseSelection,
        response: { 200: schemas.inspections },
      },
    },
    ({ principal, body, log }) =>
      each(log, byId(body.caseIds), ({ id }) => handlingView(control, id, staffIn(principal))),
  );

  app.post(
    '/admin/bulk/claim',
    {
      schema: {
        tags,
        summary: 'Claim each case that no other operator has',
        body: caseSelection,
        response: { 200: schemas.claims },
      },
    },
    ({ principal, body, log }) => {
      const by = actorIn(principal, 'operate');
      return each(log, byId(body.caseIds), async ({ id }) => {
        const { assigneeId } = await getCase(control, id);
        if (assigneeId && assigneeId !== by.actor) {
          throw new Refusal('not_assigned', { detail: 'Another operator has it. A case is taken over on its own.' });
        }
        await control.call('claim_case', { ...by, case: id });
        return 'claimed' as const;
      });
    },
  );

  app.post(
    '/admin/bulk/propose',
    {
      schema: {
        tags,
        summary: 'State the seven tasks once, as one proposal for each case',
        body: bulkProposal,
        response: { 200: schemas.proposals },
      },
    },
    async ({ principal, body: { proposals, ...stated }, log }) => {
      const by = actorIn(principal, 'operate');
      const names = await staffNames(control);
      return each(log, proposals, async ({ caseId, ...own }) => {
        await proposeHandling(context, by, caseId, { ...stated, ...own });
        return proposalView(await getProposal(control, own.id), await getCase(control, caseId), names);
      });
    },
  );

  app.post(
    '/admin/bulk/review',
    {
      schema: {
        tags,
        summary: 'Give one decision on many proposals, each bound by its own checksum',
        description: 'Send the `pending` ones again, unchanged, to learn their outcome.',
        body: bulkReview,
        response: { 200: schemas.reviews },
      },
    },
    ({ principal, body, log }) => reviewAll(context, actorIn(principal, 'review'), body, log),
  );
}
