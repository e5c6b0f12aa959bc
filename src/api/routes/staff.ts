import { addApiKey, listApiKeys } from '../../auth/api-keys.ts';
import { actorIn, personIn } from '../../auth/authenticate.ts';
import { listStaff, type Staff } from '../../auth/staff.ts';
import type { Row } from '../../control/control.ts';
import { Refusal } from '../../control/refusal.ts';
import type { App, Context } from '../context.ts';
import { idParams, noBody } from '../schemas/common.ts';
import * as schemas from '../schemas/staff.ts';
import { iso } from '../views/common.ts';

const tags = ['Staff and keys'];
const revocation = { tags, params: idParams, body: noBody };

const staffView = (member: Staff): schemas.StaffMember => ({ ...member, createdAt: iso(member.createdAt) });
const keyView = ({ id, name, createdAt, revokedAt }: Row<'ApiKey'>): schemas.ApiKey => ({
  id,
  name,
  createdAt: iso(createdAt),
  revokedAt: iso(revokedAt),
});

function pick<T extends { id: string }>(rows: T[], wanted: string): T {
  const row = rows.find(({ id }) => id === wanted);
  if (!row) throw new Refusal('not_found');
  return row;
}

export function staffRoutes(app: App, { control, settings }: Context): void {
  app.get(
    '/admin/me',
    {
      config: { access: 'anyone_signed_in' },
      schema: { tags, summary: 'See who you are signed in as', response: { 200: schemas.me } },
    },
    ({ principal }) => {
      const { oidcSubject, assurance, staff } = personIn(principal);
      return { oidcSubject, assurance, staff: staff && staffView(staff) };
    },
  );

  app.get(
    '/admin/staff',
    { schema: { tags, summary: 'List staff', response: { 200: schemas.staffList } } },
    async () => ({
      staff: (await listStaff(control)).map(staffView),
    }),
  );

  app.post(
    '/admin/staff',
    {
      schema: {
        tags,
        summary: 'Add a staff member, or change one',
        body: schemas.staffRequest,
        response: { 200: schemas.staffMember },
      },
    },
    async ({ principal, body }) => {
      const id = await control.call<string>('save_staff', {
        ...actorIn(principal),
        issuer: settings.oidc.issuer,
        ...body,
      });
      return staffView(pick(await listStaff(control), id));
    },
  );

  app.post(
    '/admin/staff/:id/revoke',
    { schema: { ...revocation, summary: 'Revoke a staff member', response: { 200: schemas.staffMember } } },
    async ({ principal, params }) => {
      await control.call('revoke_staff', { ...actorIn(principal), staff: params.id });
      return staffView(pick(await listStaff(control), params.id));
    },
  );

  app.get(
    '/admin/keys',
    { schema: { tags, summary: 'List API keys', response: { 200: schemas.apiKeyList } } },
    async () => ({
      keys: (await listApiKeys(control)).map(keyView),
    }),
  );

  app.post(
    '/admin/keys',
    { schema: { tags, summary: 'Add an API key', body: schemas.apiKeyRequest, response: { 201: schemas.newApiKey } } },
    async ({ principal, body }, reply) => {
      const { id, secret } = await addApiKey(control, actorIn(principal), body.name);
      return reply.status(201).send({ ...keyView(pick(await listApiKeys(control), id)), secret });
    },
  );

  app.post(
    '/admin/keys/:id/revoke',
    { schema: { ...revocation, summary: 'Revoke an API key', response: { 200: schemas.apiKey } } },
    async ({ principal, params }) => {
      await control.call('revoke_api_key', { ...actorIn(principal), key: params.id });
      return keyView(pick(await listApiKeys(control), params.id));
    },
  );
}
