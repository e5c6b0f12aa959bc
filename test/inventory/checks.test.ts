import { expect, test } from '@jest/globals';
import { checkInventory } from '../../src/erasure/check.ts';
import { execute, openRun, application, deletePerson } from '../support/engine.ts';
import { createRole, query } from '../support/postgres.ts';

const mine = (table, action = 'delete', more = {}) => ({ table, match: { person: 'subject' }, action, ...more });

test.each([
  [
    'a misspelt table',
    'create table "Orders" (person bigint)',
    [mine('orders')],
    /no table named orders.*Did you mean Orders/,
  ],
  [
    'a path into a column that is not JSON',
    'create table t (person text)',
    [{ ...mine('t'), match: { 'person.id': 'subject' } }],
    /t.person is not JSON/,
  ],
  [
    'a table under no rule',
    'create schema old; create materialized view old.copy as table people',
    [],
    /materialised view old.copy .* under no rule/,
  ],
  [
    'a partition left out',
    'create table t (person bigint) partition by list (person); create table t1 partition of t for values in (1); create table t2 partition of t default',
    [mine('t1')],
    /table t2 .* under no rule/,
  ],
  [
    'a second key to the subject',
    'create table t (person bigint references people, boss bigint references people)',
    [mine('t')],
    /t.boss refers to the subject/,
  ],
  [
    'a cascade on a composite key that only a tenant matches',
    'alter table people add org int, add unique (org, id); create table t (org int, person bigint, boss bigint, foreign key (org, boss) references people (org, id) on delete cascade)',
    [{ ...mine('t'), match: { org: 'subject', person: 'subject' } }],
    /t.\(org, boss\) is ON DELETE CASCADE/,
  ],
  [
    'a cascade that only a retain rule matches',
    'create table t (person bigint references people on delete cascade)',
    [mine('t', 'retain', { basis: 'Tax' })],
    /t.person is ON DELETE CASCADE/,
  ],
  [
    'an update that would cascade',
    'create table t (person bigint, slug text unique); create table u (slug text references t (slug) on update cascade, person bigint)',
    [mine('t', 'redact', { set: { slug: null } }), mine('u')],
    /u.slug is ON UPDATE CASCADE/,
  ],
  [
    "an inheriting table's own column",
    'create table t (person bigint, a text); create table t2 (phone text) inherits (t)',
    [mine('t', 'redact', { set: { a: null } })],
    /t2.phone is neither set nor kept/,
  ],
  [
    'an incomplete keep on an unlink',
    'create table t (person bigint, a text, b text)',
    [mine('t', 'unlink', { keep: ['a'] })],
    /t.b is neither set nor kept/,
  ],
  [
    'unlinking a required column',
    'create table t (person bigint not null)',
    [mine('t', 'unlink')],
    /t.person is NOT NULL/,
  ],
  [
    'a constant under a unique expression',
    'create table t (person bigint, a text); create unique index on t (lower(a))',
    [mine('t', 'redact', { set: { a: 'x' } })],
    /t.a is in a unique index/,
  ],
  [
    'null where nulls collide',
    'create table t (person bigint, a text unique nulls not distinct)',
    [mine('t', 'redact', { set: { a: null } })],
    /t.a is in a unique index/,
  ],
  [
    'a placeholder with no room',
    'create table t (person bigint, a varchar(9) unique)',
    [mine('t', 'redact', { set: { a: { placeholder: 'gone-{}' } } })],
    /no room for a token/,
  ],
  [
    "a value outside a domain's check",
    `create domain upper as text check (value = upper(value)); create table t (person bigint, a upper)`,
    [mine('t', 'redact', { set: { a: 'x' } })],
    /value for t.a does not work/,
  ],
  [
    'a time stamp that would never settle',
    'create table t (person bigint, at timestamptz)',
    [mine('t', 'redact', { set: { at: { sql: 'now()' } } })],
    /coalesce\(at, now\(\)\)/,
  ],
  [
    'a where that PostgreSQL refuses',
    'create table t (person bigint)',
    [mine('t', 'delete', { where: 'archived' })],
    /`where` of t does not work: column "archived"/,
  ],
  ['a rule on a view', 'create view v as select id as person from people', [mine('v')], /v is a view/],
  [
    'a changed witness',
    '',
    [{ ...deletePerson, action: 'retain', basis: 'x', set: { joined: '2000-01-01' } }],
    /people.joined is the witness/,
  ],
])('check refuses %s', async (_, schema, rules, expected) => {
  const app = await application(schema, { rules: [deletePerson, ...rules] });
  const errors = (await checkInventory(app.site)).filter(({ severity }) => severity === 'error');
  expect(errors.map(({ message, remedy }) => `${message} ${remedy}`)).toContainEqual(expect.stringMatching(expected));
});

test('check accepts an optional table that is missing, an ignored schema and a harmless reference', async () => {
  const app = await application(
    'create schema ref; create table ref.towns (); create table t (person bigint, checked_by bigint references people)',
    {
      rules: [
        { ...deletePerson, action: 'retain', basis: 'Audit' },
        mine('t'),
        mine('coming', 'delete', {
          optional: true,
          children: [{ table: 'soon', match: { id: 'parent.id' }, action: 'delete' }],
        }),
      ],
      ignore: { 'ref.*': 'Places', 't.checked_by': 'The account stays' },
    },
  );
  expect(await app.errors()).toEqual([]);
});

test('the indexes and grants that check prints are enough to satisfy it, and to erase', async () => {
  const app = await application(
    `create schema s; create table s.posts (id int primary key, person bigint references people on delete cascade, likes int);
     create table likes (post int references s.posts, person bigint, meta jsonb, cc varchar(50)) partition by hash (post);
     create table likes_0 partition of likes for values with (modulus 1, remainder 0); create table flags (post int);
     insert into s.posts values (1, 7, 0), (2, 8, 1); insert into likes values (2, 7), (1, 8);`,
    {
      identifiers: { email: { kind: 'email', table: 'people', column: 'email', match: { id: 'subject' } } },
      rules: [
        deletePerson,
        mine('s.posts', 'delete', {
          where: 'not exists (select from flags where post = posts.id)',
          children: [{ table: 'likes', match: { post: 'parent.id' }, action: 'delete' }],
        }),
        mine('likes', 'delete', {
          recompute: [
            {
              table: 's.posts',
              match: { id: 'parent.post' },
              set: { likes: { sql: '(select count(*) from likes l where l.post = posts.id)' } },
            },
          ],
        }),
        { table: 'likes', match: { 'meta.by': 'subject' }, action: 'unlink' },
        { table: 'likes', match: { cc: 'email' }, action: 'unlink' },
      ],
      ignore: { flags: 'About posts' },
    },
  );
  const role = await createRole();
  const site = app.reconnected({ APP_DATABASE_URL: role.urlOf(app.database.name) });
  for (const { remedy } of await checkInventory(site)) await query(app.database.superuserUrl, remedy);
  expect(await checkInventory(site)).toEqual([]);
  await execute(await openRun(site, '7'));
  expect(await app.lines('table s.posts')).toEqual(['2 8 0']);
});
