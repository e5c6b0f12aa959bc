import { randomBytes } from 'node:crypto';
import { Client } from 'pg';
import { fromSetup } from './run.ts';

export interface TestDatabase {
  readonly name: string;
  /** The ordinary role that owns it. */
  readonly owner: string;
  /** Connects as the owner. */
  readonly url: string;
  readonly superuserUrl: string;
  /** Runs SQL as the owner on a connection of its own, and gives the last statement's rows. */
  query(sql: string, values?: unknown[]): Promise<any[]>;
}

export function superuserUrl(database = 'postgres'): string {
  return new URL(`/${database}`, fromSetup('QUIETUS_TEST_POSTGRES_URL')).href;
}

/** Runs SQL on a connection of its own, and gives the last statement's rows. */
export async function query(url: string, sql: string, values?: unknown[]): Promise<any[]> {
  const client = new Client({ connectionString: url });
  await client.connect();
  try {
    return [await client.query(sql, values)].flat().at(-1).rows;
  } finally {
    await client.end();
  }
}

/** A new role with no privileges, and the URL with which it connects to a database. */
export async function createRole(): Promise<{ name: string; urlOf(database: string): string }> {
  const name = uniqueName('role');
  const password = randomBytes(16).toString('hex');
  await query(superuserUrl(), `CREATE ROLE ${name} LOGIN PASSWORD '${password}'`);
  return {
    name,
    urlOf: (database) => Object.assign(new URL(superuserUrl(database)), { username: name, password }).href,
  };
}

/** A new database, which lasts until the run ends. A clone has its template's owner; nobody may be connected to that. */
export async function createDatabase({ template }: { template?: TestDatabase } = {}): Promise<TestDatabase> {
  const name = uniqueName('test');
  const url = new URL(`/${name}`, template?.url ?? (await createRole()).urlOf(name));
  const owner = url.username;
  await query(superuserUrl(), `CREATE DATABASE ${name} OWNER ${owner} TEMPLATE ${template?.name ?? 'template0'}`);
  return {
    name,
    owner,
    url: url.href,
    superuserUrl: superuserUrl(name),
    query: (sql, values) => query(url.href, sql, values),
  };
}

function uniqueName(kind: string): string {
  return `${kind}_${randomBytes(6).toString('hex')}`;
}
