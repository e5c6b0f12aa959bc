import { expect, test } from '@jest/globals';
import { application, blockersOf, deletePerson, execute, rowsIn } from '../support/engine.ts';

const mine = (table, action, more = {}) => ({ table, match: { person: 'subject' }, action, ...more });

test('placeholders differ by row, fill the column, replace a digest that looks random, and are left alone afterwards', async () => {
  const app = await application(
    `create domain tag as varchar(14); create table keys (person bigint, label tag unique, secret text);
     insert into keys select 7, 'k' || g, md5(g::text) from generate_series(1, 900) g;`,
    {
      rules: [
        deletePerson,
        mine('keys', 'redact', { set: { label: { placeholder: 'x.({})' }, secret: { placeholder: '{}' } } }),
      ],
    },
  );
  const run = await app.open();
  expect(rowsIn(await execute(run))).toEqual({ people: 1, keys: 900 });
  const summary = `select count(distinct label) a, count(distinct secret) b, min(length(label)) c, min(length(secret)) d, count(*) filter (where secret ~ '\\d') e from keys`;
  expect(await app.lines(summary)).toEqual(['900 900 14 32 0']);
  expect(rowsIn(await execute({ ...run, executionId: crypto.randomUUID() }))).toEqual({});
});

test('literals reach any type as they were written', async () => {
  const app = await application(
    `create table cards (person bigint, zip text, tags text[], prefs json, spot point, rate numeric(4,1), shown boolean, "it's ""odd""" text);
     insert into cards values (7, 'z', '{a}', '{"a": 1}', '(1,2)', 9.9, true, 'x');`,
    {
      rules: [
        deletePerson,
        mine('cards', 'redact', {
          set: {
            zip: '00000',
            tags: [],
            prefs: {},
            spot: '(0,0)',
            rate: 0.25,
            shown: false,
            'it\'s "odd"': "$1 '; \\",
          },
        }),
      ],
    },
  );
  await app.erase();
  expect(await app.lines('table cards')).toEqual([`7 00000 [] {} (0,0) 0.3 false $1 '; \\`]);
});

test('two rules that set one column settle, and two expressions both apply', async () => {
  const app = await application(
    `create table notes (person bigint, title text, body jsonb); insert into notes values (7, 't', '{"a": 1, "b": 2, "c": 3}');`,
    {
      rules: [
        deletePerson,
        mine('notes', 'redact', { set: { title: 'one', body: { sql: "body - 'a'" } } }),
        mine('notes', 'redact', { set: { title: 'two', body: { sql: "body - 'b'" } } }),
      ],
    },
  );
  expect(rowsIn(await app.erase())).toEqual({ people: 1, notes: 1 });
  expect(await app.lines('select title from notes')).toEqual([expect.stringMatching(/^(one|two)$/)]);
  expect(await app.lines('select body from notes')).toEqual(['{"c":3}']);
});

test('derived values are rebuilt from the keys as they were, in order, whichever rule took the row', async () => {
  const app = await application(
    `create table towns (id int primary key, stars int); create table inns (id int primary key, stars int);
     create table reviews (person bigint, inn int, town int, stars int, spam boolean);
     insert into towns values (1, 0); insert into inns values (1, 0), (2, 0), (3, 99);
     insert into reviews select 7, 1 + g % 2, 1, 5, g % 2 = 0 from generate_series(1, 2000) g; insert into reviews values (8, 1, 1, 2, false), (8, 2, 1, 3, false);`,
    {
      rules: [
        deletePerson,
        mine('reviews', 'delete', { where: 'spam' }),
        mine('reviews', 'unlink', {
          set: { inn: null },
          recompute: [
            {
              table: 'towns',
              match: { id: 'parent.town' },
              set: { stars: { sql: '(select sum(stars) from inns where id < 3)' } },
            },
            {
              table: 'inns',
              match: { id: 'parent.inn' },
              set: { stars: { sql: '(select sum(r.stars) from reviews r where r.inn = inns.id)' } },
            },
          ],
        }),
      ],
      ignore: { towns: 'Places', inns: 'Places' },
    },
  );
  await app.erase();
  expect([await app.lines('table inns'), await app.lines('table towns')]).toEqual([['1 2', '2 3', '3 99'], ['1 5']]);
});

test('a receipt says until when retained rows stay', async () => {
  const app = await application(
    `create table audit (person bigint, at timestamptz); insert into audit values (7, '2026-01-01Z'), (7, '2026-02-01Z'), (8, '2026-03-01Z')`,
    {
      rules: [deletePerson, mine('audit', 'retain', { basis: 'Fraud' })],
      retention: [{ table: 'audit', after: 'at', maxAge: '240 hours' }],
    },
  );
  const [{ rules }] = await app.erase();
  expect(rules[1]).toMatchObject({
    action: 'retain',
    rows: 2,
    basis: 'Fraud',
    retainedUntil: '2026-02-11T00:00:00.000Z',
  });
});

const trigger = (when, body) => `
  create table cards (person bigint, name text); create table copies (person bigint); insert into cards values (7, 'Secret Name');
  create function act() returns trigger language plpgsql as $$ begin ${body}; end $$; create trigger act ${when} for each row execute function act();`;

test.each([
  ['swallows the delete', trigger('before delete on cards', 'return null'), 'delete', 'residue_remains'],
  ['undoes the update', trigger('before update on cards', 'return old'), 'unlink', 'residue_remains'],
  [
    'writes the row back for ever',
    trigger('after delete on cards', 'insert into cards values (old.person); return null'),
    'delete',
    'residue_remains',
  ],
  [
    'raises, quoting the row',
    trigger('before delete on cards', "raise 'not %', old.name"),
    'delete',
    'constraint_violation',
  ],
])('a trigger that %s blocks the case, and the message holds no data', async (_, schema, action, code) => {
  const app = await application(schema, { rules: [deletePerson, mine('copies', 'delete'), mine('cards', action)] });
  const blocked = await app.erase().catch((error) => error);
  expect(blocked.blockers).toEqual([{ code, message: expect.stringContaining('cards') }]);
  expect(JSON.stringify([blocked.blockers, blocked.stack, blocked.cause])).not.toContain('Secret');
});

test('what a trigger copies into a table that was already clean is erased in the next pass', async () => {
  const app = await application(
    trigger('after delete on cards', 'insert into copies values (old.person); return null'),
    {
      rules: [deletePerson, mine('copies', 'delete'), mine('cards', 'delete')],
    },
  );
  expect(rowsIn(await app.erase())).toEqual({ people: 1, cards: 1, copies: 1 });
  expect(await app.lines('table copies')).toEqual([]);
});

test('an expression that never settles is never reported clean', async () => {
  const app = await application('create table cards (person bigint, n int); insert into cards values (7, 1)', {
    rules: [deletePerson, mine('cards', 'redact', { set: { n: { sql: 'n + 1' } } })],
  });
  expect(await blockersOf(app.erase())).toEqual(['residue_remains']);
});

test('a tally of an array that loses the subject is refused in `set`, and right in `recompute`', async () => {
  const classes = `create table classes (id int primary key, seats bigint[], taken int); insert into classes values (1, '{7,8}', 2)`;
  const set = { taken: { sql: 'cardinality(seats)' } };
  const unlinking = (more) => ({
    rules: [deletePerson, { table: 'classes', match: { seats: 'subject' }, action: 'unlink', ...more }],
  });
  expect(await (await application(classes, unlinking({ set }))).errors()).toEqual([
    'classes.taken would be computed while seats still holds the subject.',
  ]);
  const app = await application(
    classes,
    unlinking({ recompute: [{ table: 'classes', match: { id: 'parent.id' }, set }] }),
  );
  await app.erase();
  expect(await app.lines('table classes')).toEqual(['1 [8] 1']);
});
