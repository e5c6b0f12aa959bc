import { hash, randomBytes } from 'node:crypto';
import type { Actor } from '../cases/services.ts';
import type { Control, Row } from '../control/control.ts';
import { prepared } from '../control/prepared.ts';

const prefix = 'qk_';

// A key is 256 random bits, so a plain hash is as strong as a slow one.
const digestOf = (secret: string): Buffer => hash('sha256', secret, 'buffer');

export const isApiKey = (credential: string): boolean => credential.startsWith(prefix);

/** The secret is not stored, and cannot be shown again. */
export async function addApiKey({ call }: Control, by: Actor, name: string): Promise<{ id: string; secret: string }> {
  const secret = prefix + randomBytes(32).toString('base64url');
  return { id: await call('add_api_key', { ...by, name, digest: digestOf(secret) }), secret };
}

const liveKeyByDigest = prepared(({ prisma, models }) =>
  prisma.prepare({ digest: 'pg/bytea@1' }, ({ digest }) =>
    models.ApiKey.select('id').prepared.first({ digest, revokedAt: null }),
  ),
);

export async function findLiveApiKey(control: Control, secret: string): Promise<string | undefined> {
  return (await liveKeyByDigest(control, { digest: digestOf(secret) }))?.id;
}

export async function listApiKeys({ models }: Control): Promise<Row<'ApiKey'>[]> {
  return await models.ApiKey.orderBy((key) => key.createdAt.asc()).all();
}
