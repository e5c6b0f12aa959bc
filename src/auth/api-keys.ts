import { hash, randomBytes } from 'node:crypto';
import type { Actor } from '../cases/services.ts';
import type { Control, Row } from '../control/control.ts';

const prefix = 'qk_';

// A key is 256 random bits, so a plain hash is as strong as a slow one.
const digestOf = (secret: string): Buffer => hash('sha256', secret, 'buffer');

export const isApiKey = (credential: string): boolean => credential.startsWith(prefix);

/** The secret is not stored, and cannot be shown again. */
export async function addApiKey({ call }: Control, by: Actor, name: string): Promise<{ id: string; secret: string }> {
  const secret = prefix + randomBytes(32).toString('base64url');
  return { id: await call('add_api_key', { ...by, name, digest: digestOf(secret) }), secret };
}

export async function findLiveApiKey({ models }: Control, secret: string): Promise<string | undefined> {
  return (await models.ApiKey.select('id').first({ digest: digestOf(secret), revokedAt: null }))?.id;
}

export async function listApiKeys({ models }: Control): Promise<Row<'ApiKey'>[]> {
  return await models.ApiKey.orderBy((key) => key.createdAt.asc()).all();
}
