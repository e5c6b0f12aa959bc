import { expect, test } from '@jest/globals';
import { prepare, runStep } from '../../src/erasure/execution.ts';
import { rehearse } from '../../src/erasure/rehearse.ts';
import { application, blockersOf, deletePerson, execute, residueAtFence, rowsIn } from '../support/engine.ts';

const mine = (table, action = 'delete', more = {}) => ({ table, match: { person: 'subject' }, action, ...more });
const child = (table, column, action = 'delete', more = {}) => ({
  table,
  match: { [column]: 'parent.id' },
  action,
  ...more,
});

test("a large tree goes leaves first, and other people's branches are cut loose", async () => {
  const app = await application(
    `create table posts (id int primary key, person bigint references people, above int references posts on delete cascade);
     create index on posts (above);
     insert into posts select g, 7, nullif(g / 2, 0) from generate_series(1, 4000) g;
     insert into posts values (5000, 8, 3), (5001, 8, 5000), (5002, 7, 5002);`,
    { rules: [deletePerson, mine('posts', 'delete', { children: [child('posts', 'above', 'unlink')] })] },
  );
  expect(rowsIn(await app.erase())).toEqual({ people: 1, posts: 4002 });
  expect(await app.lines('table posts')).toEqual(['5000 8 -', '5001 8 5000']);
});

test('three tables in a cycle of required keys go together, whatever their size', async () => {
  const app = await application(
    `create table shops (id int primary key, person bigint not null references people on delete restrict);
     create table tills (id int primary key, shop int not null references shops on delete cascade);
     insert into shops select g, 7 + (g = 1)::int from generate_series(1, 700) g; insert into tills select id, id from shops;
     alter table people add till int references tills; update people set till = 9 - id; alter table people alter till set not null;`,
    { rules: [mine('shops', 'delete', { children: [child('tills', 'shop')] }), deletePerson] },
  );
  expect(rowsIn(await app.erase())).toEqual({ people: 1, shops: 699, tills: 699 });
  expect(await app.lines('select p.id, s.id as shop, t.id as till from people p, shops s, tills t')).toEqual(['8 1 1']);
});

test.each([
  ['deleted', { action: 'delete' }],
  ['redacted', { action: 'redact', set: { home: null }, keep: ['email', 'nick', 'joined'] }],
])('a row that the %s parent points at is found through the stored key', async (_, how) => {
  const app = await application(
    `create table homes (id int primary key); insert into homes values (70), (80);
     alter table people add home int references homes; update people set home = id * 10;`,
    {
      rules: [
        { ...deletePerson, ...how, children: [{ table: 'homes', match: { id: 'parent.home' }, action: 'delete' }] },
      ],
    },
  );
  expect(rowsIn(await app.erase())).toEqual({ people: 1, homes: 1 });
  expect(await app.lines('table homes')).toEqual(['80']);
});

test("children without a foreign key are looked for again, unless the parent's key has been given out anew", async () => {
  const app = await application(
    `create table carts (id int primary key, person bigint); create table items (cart int);
     insert into carts values (1, 7), (2, 7); insert into items values (1), (2);`,
    { rules: [deletePerson, mine('carts', 'delete', { children: [child('items', 'cart')] })] },
  );
  const run = await app.open();
  await execute(run);
  await app.sql('insert into carts values (2, 8); insert into items values (2)');
  expect(await residueAtFence(run)).toEqual([]);
  await app.sql('insert into items values (1)');
  expect(await residueAtFence(run)).toEqual(['items']);
  await execute({ ...run, executionId: crypto.randomUUID() });
  expect(await app.lines('table items')).toEqual(['2']);
});

test("a child that arrives just before its parent is unlinked is still erased, and a later one is not the subject's", async () => {
  const app = await application(
    `create table posts (id int primary key, person bigint); create table drafts (post int references posts); insert into posts values (1, 7);
     create function draft() returns trigger language plpgsql as $$ begin insert into drafts values (new.id); return new; end $$;
     create trigger draft before update on posts for each row execute function draft();`,
    { rules: [deletePerson, mine('posts', 'unlink', { children: [child('drafts', 'post')] })] },
  );
  const run = await app.open();
  expect(rowsIn(await execute(run))).toEqual({ people: 1, posts: 1, drafts: 1 });
  await app.sql('insert into drafts values (1)');
  expect(await residueAtFence(run)).toEqual([]);
});

test('on one row retain beats delete, delete beats the rest, and each row is counted once', async () => {
  const app = await application(
    `create table letters (n int primary key, sender bigint, recipient bigint, kind text, body text);
     insert into letters values (1, 7, 7, 'chat', 'x'), (2, 7, 7, 'draft', 'x'), (3, 7, 8, 'legal', 'x'), (4, 8, 7, 'chat', 'x'), (5, 8, 8, 'draft', 'x');`,
    {
      rules: [
        deletePerson,
        { table: 'letters', match: { recipient: 'subject' }, action: 'unlink' },
        {
          table: 'letters',
          match: { sender: 'subject' },
          where: "kind <> 'legal'",
          action: 'unlink',
          set: { body: null },
        },
        { table: 'letters', match: { sender: 'subject' }, where: "kind <> 'chat'", action: 'delete' },
        { table: 'letters', match: { sender: 'subject' }, where: "kind = 'legal'", action: 'retain', basis: 'Law' },
      ],
    },
  );
  const rehearsed = await rehearse(app.site, '7');
  const receipt = await app.erase();
  expect(await app.lines('table letters')).toEqual(['1 - - chat -', '3 7 8 legal x', '4 8 - chat x', '5 8 8 draft x']);
  expect(rowsIn(receipt)).toEqual({ people: 1, letters: 4 });
  expect(rehearsed.scopes).toEqual(receipt);
});

test('a retained row stays safe once the erasure has removed what it was retained by', async () => {
  const app = await application(
    `create table bills (id int primary key, person bigint, address text); create table lines (bill int references bills);
     insert into bills values (1, 7, 'seven@people.example'), (2, null, 'seven@people.example'); insert into lines values (1), (2);`,
    {
      identifiers: { email: { kind: 'email', table: 'people', column: 'email', match: { id: 'subject' } } },
      rules: [
        deletePerson,
        mine('bills', 'retain', { basis: 'Tax', set: { person: null } }),
        { table: 'bills', match: { address: 'email' }, action: 'delete', children: [child('lines', 'bill')] },
      ],
    },
  );
  await app.erase();
  expect([await app.lines('select id, person from bills'), await app.lines('table lines')]).toEqual([['1 -'], ['1']]);
});

test('a rule on one partition outranks a delete on the whole table, and inheriting tables are covered', async () => {
  const app = await application(
    `create table events (person bigint, year int) partition by list (year);
     create table events_kept partition of events for values in (2020); create table events_rest partition of events default;
     insert into events select 7 + g % 2, 2020 + g % 3 from generate_series(1, 6000) g;
     create table logs (person bigint); create table old_logs (extra text) inherits (logs);
     insert into logs values (8), (7); insert into old_logs values (7), (8);`,
    { rules: [deletePerson, mine(['events', 'logs']), mine('events_kept', 'retain', { basis: 'Audit' })] },
  );
  expect(rowsIn(await app.erase())).toEqual({ people: 1, events: 2000, events_kept: 1000, logs: 2 });
  expect(await app.lines('select person, year, count(*) from events group by 1, 2')).toEqual([
    '7 2020 1000',
    '8 2020 1000',
    '8 2021 1000',
    '8 2022 1000',
  ]);
  expect(await app.lines('table logs')).toEqual(['8', '8']);
});

test.each([
  [
    'a subquery',
    {
      match: { person: 'subject' },
      where:
        'not exists (select from seats s where s.club = clubs.id and s.person <> clubs.person) and exists (select from seats s where s.club = clubs.id)',
    },
  ],
  ['a function', { match: { person: 'subject' }, where: 'size_of(id) = 1' }],
  ['no match', { where: 'id in (select club from seats where person::text = any(:subject)) and size_of(id) = 1' }],
])('a where that reads other rows through %s is decided before the first write, for good', async (_, rule) => {
  const app = await application(
    `create table clubs (id int primary key, person bigint); create table seats (club int references clubs, person bigint);
     create function size_of(int) returns bigint stable language sql as 'select count(*) from seats where club = $1';
     insert into clubs values (1, 7), (2, 7); insert into seats values (1, 7), (2, 7), (2, 8);`,
    { rules: [deletePerson, mine('seats', 'delete', { revoke: true }), { table: 'clubs', action: 'delete', ...rule }] },
  );
  const run = await app.open();
  await execute(run);
  expect(await app.lines('select id from clubs')).toEqual(['2']);
  expect(await residueAtFence(run)).toEqual([]);
});

test('a revocation takes along what must go before it, leaves the rest for later, and counts no row twice', async () => {
  const app = await application(
    `create table tokens (id int primary key, person bigint references people); create table uses (token int references tokens, person bigint);
     create table posts (person bigint); insert into tokens values (1, 7); insert into uses values (1, 7); insert into posts values (7);`,
    {
      rules: [
        deletePerson,
        { ...deletePerson, action: 'redact', set: { nick: null }, keep: ['email', 'joined'], revoke: true },
        mine('tokens', 'delete', { revoke: true }),
        mine(['uses', 'posts']),
      ],
    },
  );
  const run = await app.open();
  for (const step of (await prepare(run)).revoke) await runStep(run, step);
  expect(
    await app.lines(
      'select nick, (select count(*) from tokens) t, (select count(*) from posts) p from people where id = 7',
    ),
  ).toEqual(['- 0 1']);
  expect(rowsIn(await execute(run))).toEqual({ people: 1, tokens: 1, uses: 1, posts: 1 });
});

test.each(['cascade', 'set null', 'set default', 'no action'])(
  'ON DELETE %s never reaches a row that no rule matched',
  async (action) => {
    const app = await application(
      `create table badges (person bigint references people on delete ${action}, live boolean); insert into badges values (7, true), (7, false);`,
      { rules: [deletePerson, mine('badges', 'delete', { where: 'not live' })] },
    );
    expect((await rehearse(app.site, '7')).blockers.map(({ code }) => code)).toEqual(['constraint_violation']);
    expect(await blockersOf(app.erase())).toEqual(['constraint_violation']);
    expect(await app.lines('table badges')).toEqual(['7 true']);
  },
);

test('a materialised view is refreshed after its tables, and after a view that it is built on', async () => {
  const app = await application(
    `create materialized view names as select id, nick from people; create unique index on names (id);
     create materialized view index_of_names as table names; create materialized view unfilled as table names with no data;`,
    {
      rules: [
        { table: ['index_of_names', 'unfilled', 'names'], match: { id: 'subject' }, action: 'refresh' },
        deletePerson,
      ],
    },
  );
  expect(rowsIn(await app.erase())).toEqual({ people: 1, names: 1, index_of_names: 1 });
  expect(await app.lines('table index_of_names')).toEqual(['8 eight']);
});

test('one case covers several databases, and the revocation in one does not wait for another that is down', async () => {
  const other = await application(
    'create table visits (person bigint); insert into visits values (7), (8); drop table people',
    { rules: [deletePerson] },
  );
  const inventory = {
    stores: { stats: { type: 'postgres', env: 'STATS_URL' } },
    rules: [deletePerson, mine('logins', 'delete', { revoke: true }), mine('visits', 'delete', { store: 'stats' })],
  };
  const app = await application('create table logins (person bigint); insert into logins values (7)', inventory);
  const run = await app.open('7', app.reconnected({ STATS_URL: `${other.database.url}_missing` }));
  expect(await blockersOf(execute(run))).toEqual(['store_unavailable']);
  expect([await app.lines('table logins'), await app.lines('select id from people')]).toEqual([[], ['7', '8']]);
  expect(rowsIn(await execute({ ...run, ...app.reconnected({ STATS_URL: other.database.url }) }))).toEqual({
    people: 1,
    logins: 1,
    visits: 1,
  });
  expect(await other.lines('table visits')).toEqual(['8']);
});
