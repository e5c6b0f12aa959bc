import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterEach } from '@jest/globals';
import { stringify } from 'yaml';
import { Blocked } from '../../src/erasure/blocked.ts';
import { checkInventory } from '../../src/erasure/check.ts';
import { prepare, runStep, verify } from '../../src/erasure/execution.ts';
import { withFence } from '../../src/erasure/fence.ts';
import type { Captured, Run, ScopeReceipt, Site } from '../../src/erasure/run.ts';
import { findSubject } from '../../src/erasure/subject.ts';
import { parseInventory } from '../../src/inventory/parse.ts';
import { Stores } from '../../src/stores/stores.ts';
import { createDatabase } from './postgres.ts';
import { temporaryFolder } from './run.ts';

const opened: Stores[] = [];
afterEach(() => Promise.all(opened.splice(0).map((stores) => stores.close())));

/** Its connections close when the test ends. */
export function siteOf(source: string, env: NodeJS.ProcessEnv): Site {
  const stores = new Stores(env);
  opened.push(stores);
  return { inventory: parseInventory(source), stores, markKey: 'test-key' };
}

/** A run whose values and pages are kept by the test, where it can look at them. `run.held` are other people's holds. */
export async function openRun(site: Site, key: string, overrides: Partial<Run> = {}) {
  const subject = await findSubject(site, key);
  const pages = new Map<string, Set<string>>();
  const run = {
    ...site,
    caseId: randomUUID(),
    executionId: randomUUID(),
    subjectKey: subject?.key ?? key,
    subjectId: randomUUID(),
    isWitness: subject?.witness ? (witness) => witness === subject.witness : undefined,
    wasVerified: false,
    rulings: [] as Run['rulings'],
    earlier: [] as Run['earlier'],
    stored: [] as Captured[],
    held: [] as Captured[],
    checkpoint: async () => run.held,
    memory: {
      values: async () => [...run.stored],
      addValues: async (values) => void run.stored.push(...values),
      pages: async function* (topic) {
        yield* new Set(pages.get(topic));
      },
      addPage: async (topic, page) => void pages.getOrInsert(topic, new Set()).add(page),
    },
    ...overrides,
  };
  return run;
}

/** Drives an execution as the workflow does. Rejects with `Blocked`. */
export async function execute(run): Promise<ScopeReceipt[]> {
  const { revoke, erase, blockers } = await prepare(run);
  let steps = [...revoke, ...erase];
  for (let pass = 1; ; pass++) {
    for (const step of steps) await runStep(run, step);
    if (blockers.length > 0) throw new Blocked(...blockers);
    const result = await verify(run, pass);
    if ('receipt' in result) {
      run.wasVerified = true;
      return result.receipt;
    }
    steps = result.again;
  }
}

/** The codes with which the work is blocked. */
export async function blockersOf(work: Promise<unknown>): Promise<string[]> {
  try {
    await work;
    return [];
  } catch (error) {
    if (!(error instanceof Blocked)) throw error;
    return error.blockers.map(({ code }) => code);
  }
}

export const residueAtFence = (run) => withFence(run, async (residue) => residue.map(({ place }) => place));

/** Rows by table, for the tables that have any. */
export function rowsIn(receipt: readonly ScopeReceipt[]): Record<string, number> {
  const counts = {};
  for (const { table, rows } of receipt.flatMap(({ rules }) => rules))
    if (rows > 0) counts[table] = (counts[table] ?? 0) + rows;
  return counts;
}

const people = `
  create table people (id bigint primary key, email text unique, nick text, joined timestamptz not null default '2025-03-01');
  insert into people values (7, 'seven@people.example', 'seven'), (8, 'eight@people.example', 'eight');`;

export const deletePerson = { table: 'people', match: { id: 'subject' }, action: 'delete' };

export function inventoryText({ rules, ...rest }: any): string {
  const stores = { media: { type: 'objects', env: 'MEDIA_URL' } };
  const subject = { table: 'people', key: 'id', witness: ['joined'] };
  return stringify({ version: 1, stores, subject, scopes: { main: { rules } }, ...rest });
}

/** An application with the people 7 and 8, a folder of files, and an inventory. `rules` stands for one scope. */
export async function application(schema: string, inventory: object, files: string[] = []) {
  const database = await createDatabase();
  await database.query(people + schema);
  const mediaDir = temporaryFolder();
  const put = (path: string) => {
    mkdirSync(dirname(join(mediaDir, path)), { recursive: true });
    writeFileSync(join(mediaDir, path), 'bytes');
  };
  files.forEach(put);
  const env = { APP_DATABASE_URL: database.url, MEDIA_URL: pathToFileURL(mediaDir).href };
  const site = siteOf(inventoryText(inventory), env);
  return {
    database,
    env,
    site,
    mediaDir,
    put,
    /** The same inventory on new connections, with these variables changed. */
    reconnected: (changes = {}) => siteOf(inventoryText(inventory), { ...env, ...changes }),
    sql: (text: string) => database.query(text),
    /** Each row of a query as one line, sorted, with nulls as `-`. */
    lines: async (text: string) =>
      (await database.query(`select json_agg(q) as rows from (${text}) q`))[0].rows
        ?.map((row) =>
          Object.values(row)
            .map((value) => (value === null ? '-' : typeof value === 'string' ? value : JSON.stringify(value)))
            .join(' '),
        )
        .toSorted() ?? [],
    files: () =>
      readdirSync(mediaDir, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map((entry) => relative(mediaDir, join(entry.parentPath, entry.name)))
        .toSorted(),
    open: (key = '7', overrides = {}) => openRun(site, key, overrides),
    erase: async (key = '7') => execute(await openRun(site, key)),
    errors: async () =>
      (await checkInventory(site)).filter(({ severity }) => severity === 'error').map(({ message }) => message),
  };
}
