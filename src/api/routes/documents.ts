import { currentDescription } from '../../cases/description.ts';
import { exportCases } from '../../cases/export.ts';
import { descriptionText } from '../../inventory/describe.ts';
import type { App, Context } from '../context.ts';
import { description } from '../schemas/description.ts';
import { exportPage, exportQuery, type ExportPage } from '../schemas/export.ts';

const tags = ['Proof'];

export function documentRoutes(app: App, context: Context): void {
  app.get(
    '/v1/description',
    {
      config: { access: 'key_or_staff' },
      schema: { tags, summary: 'Say in plain words what erasure does', response: { 200: description } },
    },
    async () => {
      const described = await currentDescription(context);
      return { ...described, text: descriptionText(described.sections) };
    },
  );

  app.get(
    '/admin/export',
    {
      schema: {
        tags,
        summary: 'List the cases of a period for an auditor, 1,000 at a time',
        querystring: exportQuery,
        response: { 200: exportPage },
      },
    },
    async ({ query }) => (await exportCases(context.control, query)) as ExportPage,
  );
}
