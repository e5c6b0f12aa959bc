import { expect, test } from '@jest/globals';
import { Client } from 'pg';
import { prepare, runStep } from '../../src/erasure/execution.ts';
import { application, blockersOf, deletePerson, execute, residueAtFence, rowsIn } from '../support/engine.ts';

const mine = (table, action = 'delete', more = {}) => ({ table, match: { person: 'subject' }, action, ...more });
const clicks =
  'create table clicks (person bigint); insert into clicks select 7 + g % 2 from generate_series(1, 20000) g;';

/** A checkpoint that does something in its nth batch. */
function at(nth, act) {
  let batches = 0;
  return async () => (++batches === nth && (await act()), []);
}

async function transaction(app, text) {
  const client = new Client(app.database.url);
  await client.connect();
  await client.query(`begin; ${text}`);
  return { commit: () => client.query('commit').then(() => client.end()) };
}

async function lockWait(app) {
  const waiting =
    'select 1 from pg_locks l join pg_stat_activity a using (pid) where not granted and datname = current_database()';
  while ((await app.sql(waiting)).length === 0);
}

test('counts stay exact when an attempt dies between batches', async () => {
  const app = await application(clicks, { rules: [deletePerson, mine('clicks')] });
  const run = await app.open();
  await expect(execute({ ...run, checkpoint: at(4, () => Promise.reject(new Error('killed'))) })).rejects.toThrow(
    'killed',
  );
  expect(Number((await app.lines('select count(*) from clicks where person = 7'))[0])).toBeLessThan(10000);
  expect(rowsIn(await execute(run))).toEqual({ people: 1, clicks: 10000 });
});

test('an attempt that was given up on changes nothing once a later one has begun', async () => {
  const app = await application(`${clicks} create table later (person bigint); insert into later values (7);`, {
    scopes: { one: { rules: [mine('clicks')] }, two: { rules: [mine('later'), deletePerson] } },
  });
  const run = await app.open();
  const [first, second] = (await prepare(run)).erase;
  let successor = Promise.resolve();
  const checkpoint = at(1, () => ((successor = runStep(run, second)), lockWait(app)));
  expect(await blockersOf(runStep({ ...run, checkpoint }, first))).toEqual(['store_unavailable']);
  await successor;
  expect(await app.lines('select count(*) from clicks where person = 7')).toEqual(['9500']);
});

test('a row that moves to someone else after the scan is not touched, and one that is merely updated is not missed', async () => {
  const app = await application(
    `create table docs (n int, person bigint); insert into docs select g, 7 from generate_series(1, 3000) g;`,
    { rules: [mine('docs'), deletePerson] },
  );
  const checkpoint = at(1, () =>
    app.sql('update docs set person = 8 where n % 1000 = 0; update docs set n = -n where n % 1000 = 1'),
  );
  expect(rowsIn(await execute(await app.open('7', { checkpoint })))).toEqual({ people: 1, docs: 2997 });
  expect(await app.lines('table docs')).toEqual(['1000 8', '2000 8', '3000 8']);
});

test('a cascade does not take a row that is inserted while the parent is being deleted', async () => {
  const app = await application(
    `create table gifts (person bigint references people on delete cascade, opened boolean);`,
    {
      rules: [deletePerson, mine('gifts', 'delete', { where: 'opened' })],
    },
  );
  const insert = await transaction(app, 'insert into gifts values (7, false)');
  const blockers = blockersOf(app.erase());
  await lockWait(app);
  await insert.commit();
  expect(await blockers).toEqual(['constraint_violation']);
  expect(await app.lines('table gifts')).toEqual(['7 false']);
});

test('a child that arrives after its rule has run is erased too, and blocks nothing', async () => {
  const app = await application(`create table gifts (person bigint references people);`, {
    rules: [deletePerson, mine('gifts')],
  });
  const checkpoint = at(1, () => app.sql('insert into gifts values (7)'));
  expect(rowsIn(await execute(await app.open('7', { checkpoint })))).toEqual({ people: 1, gifts: 1 });
});

test('a recount sees a vote that was being cast meanwhile', async () => {
  const app = await application(
    `create table polls (id int primary key, votes int); create table votes (poll int, person bigint); insert into polls values (1, 1); insert into votes values (1, 7);`,
    {
      rules: [
        deletePerson,
        mine('votes', 'delete', {
          recompute: [
            {
              table: 'polls',
              match: { id: 'parent.poll' },
              set: { votes: { sql: '(select count(*) from votes v where v.poll = polls.id)' } },
            },
          ],
        }),
      ],
      ignore: { polls: 'Totals' },
    },
  );
  const vote = await transaction(app, 'insert into votes values (1, 8); update polls set votes = votes + 1');
  const erased = app.erase();
  await lockWait(app);
  await vote.commit();
  await erased;
  expect(await app.lines('table polls')).toEqual(['1 1']);
});

test('a binding that is added midway is stored before its row goes', async () => {
  const app = await application(
    `create table devices (id text, person bigint); create table pings (device text); insert into devices values ('old', 7); insert into pings values ('old'), ('new');`,
    {
      identifiers: { device: { kind: 'id', table: 'devices', column: 'id', match: { person: 'subject' } } },
      rules: [{ table: 'pings', match: { device: 'device' }, action: 'delete' }, mine('devices'), deletePerson],
    },
  );
  await execute(await app.open('7', { checkpoint: at(1, () => app.sql(`insert into devices values ('new', 7)`)) }));
  expect(await app.lines('table pings')).toEqual([]);
});

test('rows that also belong to someone on hold stay, with their objects, and the case says why it cannot finish', async () => {
  const app = await application(
    `create table chats (person bigint, peer bigint, file text); insert into chats values (7, 8, 'held'), (7, 9, 'free');`,
    {
      rules: [
        deletePerson,
        mine('chats', 'delete', { objects: [{ store: 'media', key: '{file}' }] }),
        { table: 'chats', match: { peer: 'subject' }, action: 'unlink' },
      ],
    },
    ['held', 'free'],
  );
  const run = await app.open();
  run.held = [{ identifier: 'subject', kind: 'id', value: '8' }];
  expect(await blockersOf(execute(run))).toEqual(['on_hold']);
  expect([await app.lines('table chats'), app.files()]).toEqual([['7 8 held', '7 9 free'], ['held']]);
  run.held = [];
  await execute(run);
  expect([await app.lines('table chats'), app.files()]).toEqual([[], []]);
});

test('a harmful migration stops all but an unconcerned revocation, and a harmless one stops only the verification', async () => {
  const app = await application('create table logins (person bigint); insert into logins values (7)', {
    rules: [deletePerson, mine('logins', 'delete', { revoke: true })],
  });
  const run = await app.open();
  await app.sql('create table perks (person bigint references people on delete set null)');
  expect(await blockersOf(execute(run))).toEqual(['inventory_drift']);
  expect([await app.lines('table logins'), await app.lines('select id from people')]).toEqual([[], ['7', '8']]);
  await app.sql('alter table perks drop constraint perks_person_fkey');
  expect(await blockersOf(execute(run))).toEqual(['inventory_drift']);
  expect(await app.lines('select id from people')).toEqual(['8']);
  await app.sql('drop table perks');
  await execute(run);
  await app.sql('alter table logins enable row level security, force row level security');
  expect(await blockersOf(residueAtFence(run))).toEqual(['inventory_drift']);
});

test('a cascade that is added between two batches takes nothing', async () => {
  const app = await application(
    `create table docs (id int primary key, person bigint); insert into docs select g, 7 from generate_series(1, 3000) g;`,
    { rules: [mine('docs'), deletePerson] },
  );
  const migrate = () =>
    app.sql('create table pins (doc int references docs on delete cascade); insert into pins select id from docs');
  expect(await blockersOf(execute(await app.open('7', { checkpoint: at(2, migrate) })))).toEqual(['store_unavailable']);
  expect(await blockersOf(app.erase())).toEqual(['inventory_drift']);
  expect(await app.lines('select count(*) from pins')).toEqual(['2500']);
});

test('a block rule stops even the revocation', async () => {
  const app = await application(
    'create table debts (person bigint); create table logins (person bigint); insert into debts values (7); insert into logins values (7)',
    {
      rules: [
        deletePerson,
        mine('logins', 'delete', { revoke: true }),
        mine('debts', 'block', { basis: 'Settle the debt first' }),
      ],
    },
  );
  expect((await app.erase().catch((error) => error)).blockers).toEqual([
    { code: 'precondition', message: 'Settle the debt first (debts)' },
  ]);
  expect(await app.lines('table logins')).toEqual(['7']);
});
