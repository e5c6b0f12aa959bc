import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { seedCommunity } from '../../examples/community/seed.ts';
import { asOwner } from '../control/owner.ts';
import { keptFile } from './kept-file.ts';
import { startPostgres } from './postgres.ts';
import type { Servers } from './stack.ts';
import { startTemporal } from './temporal.ts';

const demoAccounts = 60;

export interface LocalServers extends Servers, AsyncDisposable {
  readonly superuserUrl: string;
  /** Loads the community example unless it is there, and gives the variables of its stores. */
  loadExample(): Promise<{ APP_DATABASE_URL: string; MEDIA_URL: string }>;
}

async function urlOf(dir: string, superuserUrl: string, role: string, database: string): Promise<string> {
  const password = await keptFile(join(dir, `${role}.password`), () => randomBytes(24).toString('hex'));
  return Object.assign(new URL(`/${database}`, superuserUrl), { username: role, password }).href;
}

/** The database that the URL names, owned by the role that it names. */
function ensureDatabase(superuserUrl: string, url: string, attributes = ''): Promise<void> {
  const { username, password, pathname } = new URL(url);
  return asOwner(superuserUrl, async (client) => {
    const lacks = async (query: string, name: string): Promise<boolean> =>
      (await client.query(query, [name])).rowCount === 0;
    if (await lacks('SELECT FROM pg_roles WHERE rolname = $1', username)) {
      await client.query(`CREATE ROLE ${username} LOGIN ${attributes} PASSWORD '${password}'`);
    }
    if (await lacks('SELECT FROM pg_database WHERE datname = $1', pathname.slice(1))) {
      await client.query(`CREATE DATABASE ${pathname.slice(1)} OWNER ${username}`);
    }
  });
}

export async function ensureControlDatabase(dir: string, superuserUrl: string): Promise<Omit<Servers, 'temporal'>> {
  const ownerUrl = await urlOf(dir, superuserUrl, 'quietus_owner', 'quietus');
  await ensureDatabase(superuserUrl, ownerUrl, 'CREATEROLE');
  return { ownerUrl, databaseUrl: await urlOf(dir, superuserUrl, 'quietus', 'quietus') };
}

export async function ensureExampleDatabase(dir: string, superuserUrl: string): Promise<string> {
  const databaseUrl = await urlOf(dir, superuserUrl, 'community', 'community');
  await ensureDatabase(superuserUrl, databaseUrl);
  return databaseUrl;
}

async function loadExample(dir: string, superuserUrl: string): ReturnType<LocalServers['loadExample']> {
  const databaseUrl = await ensureExampleDatabase(dir, superuserUrl);
  const mediaDir = join(dir, 'media');
  const { rowCount } = await asOwner(databaseUrl, (client) =>
    client.query("SELECT WHERE to_regclass('accounts') IS NULL"),
  );
  if (rowCount) await seedCommunity({ databaseUrl, mediaDir, accounts: demoAccounts, seed: 1, superuserUrl });
  return { APP_DATABASE_URL: databaseUrl, MEDIA_URL: pathToFileURL(mediaDir).href };
}

/** PostgreSQL with an empty control database, and Temporal, with everything that they store under `dir`. */
export async function startLocalServers(
  dir: string,
  ports: { postgres: number; temporal: number; temporalUi: number },
): Promise<LocalServers> {
  await using parts = new AsyncDisposableStack();
  // First, since it refuses a folder that is in use.
  const { superuserUrl } = parts.use(await startPostgres({ dir: join(dir, 'postgres'), port: ports.postgres }));
  const temporal = parts.use(
    await startTemporal({ dir: join(dir, 'temporal'), port: ports.temporal, uiPort: ports.temporalUi }),
  );
  const { ownerUrl, databaseUrl } = await ensureControlDatabase(dir, superuserUrl);
  const running = parts.move();
  return {
    superuserUrl,
    ownerUrl,
    databaseUrl,
    temporal: { address: temporal.address, namespace: 'default', uiUrl: temporal.uiUrl },
    loadExample: () => loadExample(dir, superuserUrl),
    [Symbol.asyncDispose]: () => running.disposeAsync(),
  };
}
