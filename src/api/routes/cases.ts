import { z } from 'zod';
import { actorIn } from '../../auth/authenticate.ts';
import { countCases, listCases } from '../../cases/list-cases.ts';
import { openCase } from '../../cases/open-case.ts';
import { lookUpAddress } from '../../cases/subjects.ts';
import {
  closeRetentionReview,
  countOverdueRetentionReviews,
  overdueRetentionReviews,
} from '../../handling/retention-reviews.ts';
import type { App, Context } from '../context.ts';
import * as schemas from '../schemas/cases.ts';
import { idParams } from '../schemas/common.ts';
import { caseDetailView } from '../views/case-detail.ts';
import { caseSummaryView } from '../views/case-summary.ts';
import { iso, staffNames } from '../views/common.ts';

const tags = ['Cases'];

export function caseRoutes(app: App, context: Context): void {
  const { control, dispatcher } = context;
  const { caseDetail } = schemas;

  app.get(
    '/admin/cases',
    {
      schema: {
        tags,
        summary: 'List cases by deadline',
        querystring: schemas.caseQuery,
        response: { 200: schemas.casePage },
      },
    },
    async ({ principal, query }) => {
      const { rows, nextCursor } = await listCases(control, actorIn(principal).actor, query);
      const names = await staffNames(control);
      return { cases: rows.map((row) => caseSummaryView(control.keys, row, names)), nextCursor };
    },
  );

  app.get(
    '/admin/cases/counts',
    {
      schema: {
        tags,
        summary: 'Count open cases by view, status and time left',
        response: { 200: schemas.caseCounts },
      },
    },
    async ({ principal }) => ({
      ...(await countCases(control, actorIn(principal).actor)),
      overdueRetentionReviews: await countOverdueRetentionReviews(control),
    }),
  );

  app.get(
    '/admin/cases/:id',
    { schema: { tags, summary: 'Get a case', params: idParams, response: { 200: caseDetail } } },
    ({ params }) => caseDetailView(context, params.id),
  );

  app.post(
    '/admin/cases',
    {
      schema: {
        tags,
        summary: 'Open a case for a second person to approve',
        body: schemas.staffCaseRequest,
        response: { 200: caseDetail, 201: caseDetail },
      },
    },
    async ({ principal, body }, reply) => {
      const isNew = await openCase(context, actorIn(principal, 'operate'), body);
      if (isNew) await dispatcher.start(body.id);
      return reply.status(isNew ? 201 : 200).send(await caseDetailView(context, body.id));
    },
  );

  app.post(
    '/admin/subjects/lookup',
    {
      schema: {
        tags,
        summary: 'Find the accounts that hold an e-mail address',
        body: schemas.subjectQuery,
        response: { 200: schemas.subjectList },
      },
    },
    async ({ body }) => ({ subjects: await lookUpAddress(context, body.address) }),
  );

  app.get(
    '/admin/retention-reviews',
    {
      schema: {
        tags,
        summary: 'List the overdue reviews of documented retentions',
        response: { 200: schemas.retentionReviewList },
      },
    },
    async () => ({
      reviews: (await overdueRetentionReviews(control)).map((review) => ({ ...review, dueAt: iso(review.dueAt) })),
    }),
  );

  app.post(
    '/admin/retention-reviews/:id/close',
    {
      schema: {
        tags,
        summary: 'End a retention, or set its next review',
        params: idParams,
        body: schemas.retentionReviewClosing,
        response: { 200: z.object({}) },
      },
    },
    async ({ principal, params, body }) => {
      await closeRetentionReview(control, actorIn(principal, 'operate'), params.id, body);
      return {};
    },
  );
}
