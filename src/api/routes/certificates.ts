import { publicKeys } from '../../certificates/issue.ts';
import type { App, Context } from '../context.ts';
import { publishedKeys, signedCertificate } from '../schemas/certificates.ts';
import { idParams } from '../schemas/common.ts';
import { certificateView } from '../views/certificate.ts';

const tags = ['Proof'];

export function certificateRoutes(app: App, context: Context): void {
  app.get(
    '/v1/erasures/:id/certificate',
    {
      config: { access: 'key_or_staff' },
      schema: {
        tags,
        summary: "Get a completed case's signed certificate",
        params: idParams,
        response: { 200: signedCertificate },
      },
    },
    ({ params }) => certificateView(context, params.id),
  );
}

export function publishKeys(app: App, { control }: Context): void {
  app.get(
    '/.well-known/jwks.json',
    {
      schema: {
        tags,
        summary: 'Get the keys that verify certificates',
        security: [],
        response: { 200: publishedKeys },
      },
    },
    async () => ({ keys: await publicKeys(control) }),
  );
}
