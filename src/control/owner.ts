import { Client } from 'pg';
import { unwrapKey, wrapKey } from './keyring.ts';

/** Runs the work on one connection as the owner, which the API and the workers never are. */
export async function asOwner<T>(ownerUrl: string, work: (client: Client) => Promise<T>): Promise<T> {
  const client = new Client({ connectionString: ownerUrl, connectionTimeoutMillis: 10_000 });
  await client.connect().catch((error: NodeJS.ErrnoException) => {
    throw new Error(`Cannot reach the control database as its owner: ${error.message || error.code}.`);
  });
  try {
    return await work(client);
  } finally {
    await client.end();
  }
}

export interface StaffEntry {
  readonly issuer: string;
  readonly oidcSubject: string;
  readonly name: string;
  readonly capabilities: readonly string[];
}

/** For the first administrator, whom nobody could add through the API. Returns the member's ID. */
export function putStaffAsOwner(
  ownerUrl: string,
  { issuer, oidcSubject, name, capabilities }: StaffEntry,
): Promise<string> {
  return asOwner(ownerUrl, async (client) => {
    const values = [issuer, oidcSubject, name, JSON.stringify(capabilities)];
    const { rows } = await client.query<{ id: string }>('SELECT guard.put_staff(NULL, $1, $2, $3, $4) AS id', values);
    return rows[0]!.id;
  });
}

/** Wraps the same permanent keys with a new secret, so that every ciphertext and digest stays valid. */
export function rotateSecret(ownerUrl: string, oldSecret: string, newSecret: string): Promise<void> {
  return asOwner(ownerUrl, async (client) => {
    await client.query('BEGIN; LOCK control.wrapped_key IN EXCLUSIVE MODE');
    const { rows } = await client.query<{ name: string; wrapped: Buffer }>(
      'SELECT name, wrapped FROM control.wrapped_key',
    );
    for (const { name, wrapped } of rows) {
      const rewrapped = wrapKey(newSecret, name, unwrapKey(oldSecret, name, wrapped));
      await client.query('UPDATE control.wrapped_key SET wrapped = $2 WHERE name = $1', [name, rewrapped]);
    }
    await client.query("SELECT guard.audit('secret.rotated', NULL, NULL); COMMIT");
  });
}
