import { randomBytes, randomUUID } from 'node:crypto';
import { expect, jest, test } from '@jest/globals';
import { prepare, runStep, verify } from '../../src/erasure/execution.ts';
import { readLateWrites, withFence } from '../../src/erasure/fence.ts';
import {
  application,
  blockersOf,
  deletePerson,
  execute,
  inventoryText,
  openRun,
  residueAtFence,
  siteOf,
} from '../support/engine.ts';
import { startReceiver } from '../support/receiver.ts';

const table = 'create table files (id serial primary key, person bigint, name text);';
const rulesIn = (store: string) => [
  deletePerson,
  { table: 'files', match: { person: 'subject' }, action: 'delete', objects: [{ store, key: '{name}' }] },
];
const objectCounts = ([{ rules }]: any) => [rules[1].objectsPurged, rules[1].objectsShared];

async function withEndpoint(rows: string) {
  const receiver = await startReceiver();
  const app = await application(`${table} insert into files (person, name) ${rows};`, {
    stores: { crm: { type: 'http', env: 'CRM_URL' } },
    rules: rulesIn('crm'),
  });
  const site = app.reconnected({ CRM_URL: receiver.url, CRM_URL_SECRET: `whsec_${randomBytes(32).toBase64()}` });
  return Object.assign(receiver, {
    open: (key: string, overrides = {}) => openRun(site, key, overrides),
    keys: () => receiver.calls.map(({ body }) => JSON.parse(body).data.key),
  });
}

test('a hold stops the purge of an HTTP store after a few calls, and it goes on from where it stopped', async () => {
  await using crm = await withEndpoint("select 7, 'k' || g from generate_series(1, 100) g");
  const run = await crm.open('7');
  const checkpoint = async () => (crm.calls.length > 0 ? Promise.reject(new Error('Held')) : []);
  await expect(execute({ ...run, checkpoint })).rejects.toThrow('Held');
  expect(crm.calls).toHaveLength(16);
  expect(objectCounts(await execute(run))).toEqual([100, 0]);
  expect([crm.calls.length, new Set(crm.keys()).size]).toEqual([100, 100]);
  expect(await Array.fromAsync(run.memory.pages('objects'))).toEqual([]);
});

test('the keys that an endpoint refuses are reported together, whichever batch they were in', async () => {
  await using crm = await withEndpoint("select 7, 'k' || g from generate_series(1, 40) g");
  crm.status = 409;
  const { blockers } = await execute(await crm.open('7')).catch((error) => error);
  expect(blockers[0].concerns).toHaveLength(40);
});

test('a store that can be listed is purged in several batches too', async () => {
  const names = Array.from({ length: 400 }, (_, at) => `k${at + 1}`);
  const rows = "insert into files (person, name) select 7, 'k' || g from generate_series(1, 400) g;";
  const app = await application(table + rows, { rules: rulesIn('media') }, names);
  const left = new Set();
  await execute(await app.open('7', { checkpoint: async () => (left.add(app.files().length), []) }));
  expect([...left]).toEqual([400, 100, 0]);
});

test("an HTTP store's key is kept as shared while its other owner stays", async () => {
  await using crm = await withEndpoint("values (7, 'both'), (8, 'both'), (7, 'own')");
  expect(objectCounts(await execute(await crm.open('7')))).toEqual([1, 1]);
  expect(crm.keys()).toEqual(['own']);
});

test("when the two owners of an HTTP store's key leave at once, the verification purges it", async () => {
  await using crm = await withEndpoint("values (7, 'both'), (8, 'both')");
  const runs = [await crm.open('7'), await crm.open('8')];
  // Each waits for the other once it has seen the other's row.
  const seen = runs.map(() => Promise.withResolvers<void>());
  await Promise.all(
    runs.map(async (run, at) => {
      const addPage = async (topic, page) => {
        await run.memory.addPage(topic, page);
        seen[at].resolve();
        await seen[1 - at].promise;
      };
      for (const step of (await prepare(run)).erase)
        await runStep({ ...run, memory: { ...run.memory, addPage } }, step);
    }),
  );
  expect(crm.keys()).toEqual([]);
  expect(objectCounts(await execute(runs[0]))).toEqual([1, 0]);
  expect(await verify(runs[0], 1)).toHaveProperty('receipt');
  expect([await residueAtFence(runs[0]), crm.keys()]).toEqual([[], ['both']]);
});

test('a store that a newer inventory no longer names takes one ruling in an open case, and later reads skip it', async () => {
  const rows = "insert into files (person, name) values (7, 'a'), (7, 'b');";
  const app = await application(table + rows, { rules: rulesIn('media') }, ['a', 'b']);
  const first = await app.open();
  await execute(first);
  const renamed = { stores: { bucket: { type: 'objects', env: 'MEDIA_URL' } }, rules: rulesIn('bucket') };
  const moved = { ...first, ...siteOf(inventoryText(renamed), app.env), executionId: randomUUID() };
  expect(await readLateWrites(moved)).toEqual([]);
  const { blockers } = await execute(moved).catch((error) => error);
  expect(blockers).toMatchObject([{ code: 'object_uncertain', concerns: [{ store: 'media', key: '*' }] }]);
  expect(
    await blockersOf(execute({ ...moved, rulings: [{ ...blockers[0].concerns[0], decision: 'confirm' }] })),
  ).toEqual([]);
});

test('a fence whose session has ended during the listing decides nothing', async () => {
  const app = await application(table, { rules: rulesIn('media') });
  const run = await app.open();
  await execute(run);
  async function* pages(topic) {
    if (topic === 'objects')
      await app.sql(`select pg_terminate_backend(pid, 5000) from pg_stat_activity
        where datname = current_database() and state = 'idle in transaction'`);
    yield* run.memory.pages(topic);
  }
  const decide = jest.fn(async () => {});
  expect(await blockersOf(withFence({ ...run, memory: { ...run.memory, pages } }, decide))).toEqual([
    'store_unavailable',
  ]);
  expect(decide).not.toHaveBeenCalled();
});
