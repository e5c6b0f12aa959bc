import { renameSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { prepare, runStep, verify } from '../../src/erasure/execution.ts';
import { application, blockersOf, deletePerson, execute, residueAtFence } from '../support/engine.ts';

const table = 'create table files (id int primary key, person bigint, folder text, name text);';
const rule = (action, objects, more = {}) => ({
  table: 'files',
  match: { person: 'subject' },
  action,
  objects: objects.map((place) => ({ store: 'media', ...place })),
  ...more,
});
const objectCounts = (receipt) =>
  receipt[0].rules
    .filter(({ table: name }) => name === 'files')
    .map(({ objectsPurged, objectsShared }) => [objectsPurged, objectsShared]);

test('keys, prefixes and expressions name exactly their objects, and an empty column names none', async () => {
  const app = await application(
    `${table} insert into files values (1, 7, 'a', 'one'), (2, 7, '', 'two'), (3, 7, 'b', null), (10, 8, 'a', 'ten');`,
    {
      rules: [
        deletePerson,
        rule('delete', [{ key: 'f/{folder}/{name}.png' }, { prefix: 't/{id}/' }, { key: { sql: 'upper(name)' } }]),
      ],
    },
    ['f/a/one.png', 'f/two.png', 'f/b/.png', 'f/a/ten.png', 't/1/x', 't/1/deep/y', 't/10/x', 'ONE', 'TEN'],
  );
  expect(objectCounts(await app.erase())).toEqual([[4, 0]]);
  expect(app.files()).toEqual(['TEN', 'f/a/ten.png', 'f/b/.png', 'f/two.png', 't/10/x']);
});

test("an object that someone else's row names through any template is kept, and reported as shared", async () => {
  const app = await application(
    `${table} insert into files values (1, 7, 'p7', 'p8/gift'), (2, 8, 'p8', 'p7/loan'), (3, 8, 'p7/inner', null);`,
    { rules: [deletePerson, rule('delete', [{ key: '{name}' }, { prefix: '{folder}/' }])] },
    ['p7/own', 'p7/loan', 'p7/inner/x', 'p8/gift'],
  );
  expect(objectCounts(await app.erase())).toEqual([[1, 3]]);
  expect(app.files()).toEqual(['p7/inner/x', 'p7/loan', 'p8/gift']);
});

test.each([
  ['delete', {}],
  ['unlink', {}],
  ['retain', { basis: 'Ledger' }],
])('when two owners leave at once under a %s rule, the shared object goes', async (action, more) => {
  const app = await application(
    `${table} insert into files values (1, 7, null, 'both'), (2, 8, null, 'both');`,
    { rules: [deletePerson, rule(action, [{ key: '{name}' }], more)] },
    ['both'],
  );
  const runs = [await app.open('7'), await app.open('8')];
  // Each waits in its first batch for the other, so each sees the other's row and keeps the object.
  const { promise: both, resolve } = Promise.withResolvers();
  const batches = [0, 0];
  await Promise.all(
    runs.map(async (run, at) => {
      const checkpoint = async () => {
        if (++batches[at] >= 3 && Math.min(...batches) >= 3) resolve([]);
        return batches[at] >= 3 ? both : [];
      };
      for (const step of (await prepare(run)).erase) await runStep({ ...run, checkpoint }, step);
    }),
  );
  await execute(runs[0]);
  expect(app.files()).toEqual([]);
  expect(await verify(runs[1], 1)).toHaveProperty('receipt');
});

test('bytes go before the column that names them, and a late upload is residue', async () => {
  const app = await application(
    `${table} insert into files select g, 7, null, 'n' || g from generate_series(1, 600) g;`,
    { rules: [deletePerson, rule('unlink', [{ key: '{name}' }], { set: { name: null } })] },
    ['n1', 'n600', 'other'],
  );
  const run = await app.open();
  await execute(run);
  expect(app.files()).toEqual(['other']);
  app.put('n42');
  expect(await residueAtFence(run)).toEqual(['media']);
  await execute({ ...run, executionId: crypto.randomUUID() });
  expect(app.files()).toEqual(['other']);
});

test('a row that arrives between the purge and the delete keeps its key until its bytes are gone', async () => {
  const app = await application(
    `${table} insert into files values (1, 7, null, 'first');`,
    { rules: [deletePerson, rule('delete', [{ key: '{name}' }])] },
    ['first'],
  );
  let arrived = false;
  const checkpoint = async () => {
    if (!arrived && app.files().length === 0) {
      arrived = true;
      app.put('second');
      await app.sql(`insert into files values (2, 7, null, 'second')`);
    }
    return [];
  };
  await execute(await app.open('7', { checkpoint }));
  expect([arrived, app.files(), await app.lines('table files')]).toEqual([true, [], []]);
});

test('a key that leaves the root keeps its row, until two people record that the object is gone', async () => {
  const app = await application(`${table} insert into files values (1, 7, null, 'a/../../b');`, {
    rules: [deletePerson, rule('delete', [{ key: '{name}' }])],
  });
  const run = await app.open();
  const { blockers } = await execute(run).catch((error) => error);
  expect(blockers).toMatchObject([
    { code: 'object_uncertain', concerns: [{ kind: 'object', store: 'media', key: 'a/../../b' }] },
  ]);
  expect(await app.lines('select id from files')).toEqual(['1']);
  await execute({ ...run, rulings: [{ ...blockers[0].concerns[0], decision: 'confirm' }] });
  expect(await app.lines('select id from files')).toEqual([]);
});

test('a missing root folder is an outage, not an empty store', async () => {
  const app = await application(
    `${table} insert into files values (1, 7, null, 'a');`,
    { rules: [deletePerson, rule('delete', [{ key: '{name}' }])] },
    ['a'],
  );
  const run = await app.open();
  renameSync(app.mediaDir, `${app.mediaDir}-away`);
  expect(await blockersOf(execute(run))).toEqual(['store_unavailable']);
  renameSync(`${app.mediaDir}-away`, app.mediaDir);
  expect(await app.lines('select id from files')).toEqual(['1']);
  await execute(run);
  expect(app.files()).toEqual([]);
});
