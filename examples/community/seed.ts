import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import pMap from 'p-map';
import { Client } from 'pg';
import { packagePath } from '../../src/package-root.ts';

export interface CommunityOptions {
  /** An empty database, as its owner. */
  readonly databaseUrl: string;
  readonly mediaDir: string;
  readonly accounts: number;
  readonly seed: number | string;
  /** Any database on the same server, as someone who may create the trust role. */
  readonly superuserUrl?: string;
}

/** Has three devices, moderates, and has rows in every table. */
const demoSubject = '3';
const minAccounts = 5;
const maxAccounts = 10_000_000;

const fileKeys = `
  SELECT 'final/' || storage_key AS key FROM evidence_objects WHERE storage_key IS NOT NULL
  UNION ALL SELECT format('quarantine/%s/part-1.svg', id) FROM evidence_objects
  UNION ALL SELECT 'copies/' || storage_key FROM evidence_copies
  UNION ALL SELECT 'training/' || storage_key FROM training_derivatives
  UNION ALL SELECT 'exports/' || archive_key FROM export_ledger`;

const photo = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 90 40"><text x="8" y="28">1.79 / litre</text></svg>\n`;

/** Creates the community's schema, rows and files. The database gets all of it or nothing. */
export async function seedCommunity(options: CommunityOptions): Promise<{ demoSubject: string }> {
  const { databaseUrl, mediaDir, accounts, seed, superuserUrl } = options;
  if (!Number.isInteger(accounts) || accounts < minAccounts || accounts > maxAccounts) {
    throw new RangeError(`The community takes a whole number of accounts from ${minAccounts} to ${maxAccounts}.`);
  }
  if (superuserUrl) await inTransaction(superuserUrl, (client) => runFile(client, 'trust-role.sql'));

  await inTransaction(databaseUrl, async (client) => {
    await setAll(client, { accounts, seed });
    await runFile(client, 'schema.sql');
    await runFile(client, 'seed.sql');
    const { rows } = await client.query<{ key: string }>(fileKeys);
    await pMap(rows, ({ key }) => writeMedia(join(mediaDir, key)), { concurrency: 16 });
  });
  return { demoSubject };
}

export interface BulkOptions {
  readonly databaseUrl: string;
  readonly account: string;
  /** Rows that an erasure deletes. */
  readonly nonces?: number;
  /** Rows that it unlinks. */
  readonly comments?: number;
  /** Rows that it deletes and recounts. Each is on a new comment by someone else. */
  readonly votes?: number;
}

/** Gives one account of a seeded community a great many rows. Tallies stay right. */
export async function addBulkRows({ databaseUrl, account, ...counts }: BulkOptions): Promise<void> {
  await inTransaction(databaseUrl, async (client) => {
    await setAll(client, { account, nonces: 0, comments: 0, votes: 0, ...counts });
    await runFile(client, 'bulk.sql');
  });
}

async function inTransaction(connectionString: string, work: (client: Client) => Promise<void>): Promise<void> {
  const client = new Client({ connectionString });
  await client.connect();
  try {
    await client.query('BEGIN');
    await work(client);
    await client.query('COMMIT');
  } finally {
    await client.end();
  }
}

/** A file of several statements cannot take parameters, so it reads them as settings. */
async function setAll(client: Client, settings: Record<string, string | number>): Promise<void> {
  await client.query("SELECT set_config('community.' || key, value, true) FROM jsonb_each_text($1)", [settings]);
}

async function runFile(client: Client, name: string): Promise<void> {
  await client.query(await readFile(packagePath(`examples/community/${name}`), 'utf8'));
}

async function writeMedia(path: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, path.endsWith('.json') ? '{ "observations": [] }\n' : photo);
}
