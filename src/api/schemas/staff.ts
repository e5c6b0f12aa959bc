import { z } from 'zod';
import { id, text, timestamp } from './common.ts';

const capability = z.enum(['operate', 'review', 'hold', 'administer']);

/** Also the answer of POST /admin/staff and /admin/staff/:id/revoke */
export const staffMember = z.object({
  id,
  oidcSubject: z.string(),
  name: z.string(),
  active: z.boolean(),
  capabilities: z.array(capability),
  createdAt: timestamp,
});

/** GET /admin/me answers for any valid sign-in, so that a page can say why it is refused. */
export const me = z.object({
  oidcSubject: z.string(),
  assurance: z.enum(['aal1', 'aal2']),
  staff: staffMember.nullable().describe('Null unless they are an active staff member'),
});

/** GET /admin/auth/command-line */
export interface CommandLineClient {
  readonly issuer: string;
  readonly audience: string;
  readonly clientId: string;
  readonly scope: string;
  readonly acrValues?: string;
}

/** GET /admin/staff */
export const staffList = z.object({ staff: z.array(staffMember) });

/** POST /admin/staff adds a member, or replaces the name and capabilities of one. */
export const staffRequest = z.strictObject({
  oidcSubject: text(255).describe('The `sub` of their tokens'),
  name: text(200),
  capabilities: z.array(capability).max(4),
});

/** Also the answer of POST /admin/keys/:id/revoke */
export const apiKey = z.object({ id, name: z.string(), createdAt: timestamp, revokedAt: timestamp.nullable() });

/** GET /admin/keys */
export const apiKeyList = z.object({ keys: z.array(apiKey) });

/** POST /admin/keys */
export const apiKeyRequest = z.strictObject({ name: text(200) });
export const newApiKey = apiKey.extend({ secret: z.string().describe('Shown this once') });

export type Me = z.infer<typeof me>;
export type StaffMember = z.infer<typeof staffMember>;
export type StaffList = z.infer<typeof staffList>;
export type ApiKey = z.infer<typeof apiKey>;
export type ApiKeyList = z.infer<typeof apiKeyList>;
export type NewApiKey = z.infer<typeof newApiKey>;
