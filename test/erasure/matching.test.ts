import { expect, test } from '@jest/globals';
import { findSubject, findSubjectsByAddress } from '../../src/erasure/subject.ts';
import { application, blockersOf, deletePerson, execute, residueAtFence, rowsIn } from '../support/engine.ts';

const email = { kind: 'email', table: 'people', column: 'email', match: { id: 'subject' } };
const deleteBy = (table, match, more = {}) => ({ table, match, action: 'delete', ...more });

test('a key is taken as the row spells it, and one that the column cannot hold finds no one', async () => {
  const { site } = await application('', { rules: [deletePerson] });
  expect((await findSubject(site, ' 007'))?.key).toBe('7');
  for (const key of ['9', '7; select 1', '1e400', '', '7\0', '9'.repeat(30)])
    expect(await findSubject(site, key)).toBeUndefined();
});

test('a value that a column cannot hold matches nothing there, and does not hide the values that it can', async () => {
  const app = await application(
    `create table aliases (person bigint, alias text);
     insert into aliases values (7, '12'), (7, '012'), (7, '99999'), (7, 'red'), (7, '10.0.0.1'), (7, 'C0FFEE00-0000-4000-8000-000000000001');
     create type colour as enum ('red', 'blue');
     create table marks (n int, small smallint, colour colour, ip inet, id uuid, code varchar(2));
     insert into marks (n, small) values (1, 12), (2, 13);
     insert into marks (n, colour) values (3, 'red'), (4, 'blue');
     insert into marks (n, ip) values (5, '10.0.0.1'), (6, '10.0.0.10');
     insert into marks (n, id) values (7, 'c0ffee00-0000-4000-8000-000000000001');
     insert into marks (n, code) values (8, 're'), (9, '99');`,
    {
      identifiers: { alias: { kind: 'id', table: 'aliases', column: 'alias', match: { person: 'subject' } } },
      rules: [
        deletePerson,
        deleteBy('aliases', { person: 'subject' }),
        ...['small', 'colour', 'ip', 'id', 'code'].map((column) => deleteBy('marks', { [column]: 'alias' })),
      ],
    },
  );
  await app.erase();
  expect(await app.lines('select n from marks')).toEqual(['2', '4', '6', '8', '9']);
});

test('inside JSON a number and its string both match, alone, in a list or by position, and nothing that merely resembles them', async () => {
  const app = await application(
    `create table jobs (n int, payload jsonb, legacy json);
     insert into jobs (n, payload) values (1, '{"by": {"id": 7}}'), (2, '{"by": {"id": "7"}}'), (3, '{"by": {"id": [8, "7"]}}'),
       (4, '{"by": {"id": 77}}'), (5, '{"id": 7}'), (6, '{"args": [1, 7]}'), (7, '{"args": [7, 1]}'), (8, '"by"'), (9, null);
     insert into jobs (n, legacy) values (10, '{"to": " Seven@People.example"}'), (11, '{"to": ["eight@people.example"]}');`,
    {
      identifiers: { email },
      rules: [
        deletePerson,
        deleteBy('jobs', { 'payload.by.id': 'subject' }),
        deleteBy('jobs', { 'payload.args.1': 'subject' }),
        deleteBy('jobs', { 'legacy.to': 'email' }),
      ],
    },
  );
  await app.erase();
  expect(await app.lines('select n from jobs')).toEqual(['11', '4', '5', '7', '8', '9']);
});

test('unlinking a list or a document takes out the match alone, and two rules can edit one value', async () => {
  const app = await application(
    `create table lists (n int, members int[], cc varchar(40)[], meta jsonb);
     insert into lists values (1, '{8,7,NULL,7}', '{EIGHT@people.example,SEVEN@people.example}', '{"owner": 7, "fans": ["7", 8], "x": 7}'),
       (2, '{70}', null, '{"owner": 8, "fans": [7]}');`,
    {
      identifiers: { email },
      rules: [
        deletePerson,
        ...[{ members: 'subject' }, { cc: 'email' }, { 'meta.owner': 'subject' }, { 'meta.fans': 'subject' }].map(
          (match) => ({ table: 'lists', match, action: 'unlink' }),
        ),
      ],
    },
  );
  expect(rowsIn(await app.erase())).toEqual({ people: 1, lists: 2 });
  expect(await app.lines('table lists')).toEqual([
    '1 [8,null] ["EIGHT@people.example"] {"x":7,"fans":[8]}',
    '2 [70] - {"fans":[],"owner":8}',
  ]);
});

test('children can hang on a JSON path, on a list, or on a list in the parent', async () => {
  const app = await application(
    `create table albums (id int primary key, person bigint, cover_ids int[]);
     create table covers (id int); create table feeds (n int, album_ids int[]); create table tasks (n int, body jsonb);
     insert into albums values (1, 7, '{10,11}'), (2, 8, '{12}');
     insert into covers values (10), (11), (12);
     insert into feeds values (1, '{2,1}'), (2, '{2}');
     insert into tasks values (1, '{"album": 1}'), (2, '{"album": "1"}'), (3, '{"album": 2}');`,
    {
      rules: [
        deletePerson,
        deleteBy(
          'albums',
          { person: 'subject' },
          {
            children: [
              deleteBy('covers', { id: 'parent.cover_ids' }),
              deleteBy('tasks', { 'body.album': 'parent.id' }),
              { table: 'feeds', match: { album_ids: 'parent.id' }, action: 'unlink' },
            ],
          },
        ),
      ],
    },
  );
  await app.erase();
  expect([
    await app.lines('table covers'),
    await app.lines('table feeds'),
    await app.lines('select n from tasks'),
  ]).toEqual([['12'], ['1 [2]', '2 [2]'], ['3']]);
});

test('a where binds identifiers, and leaves casts, strings and comments alone', async () => {
  const app = await application(
    `create table mail (n int, header text); insert into mail values (1, 'to:seven@people.example'), (2, 'to:eight@people.example'), (3, ':email');`,
    {
      identifiers: { email },
      rules: [
        deletePerson,
        {
          table: 'mail',
          where: "replace(mail.header, 'to:', '')::text = any(:email) -- not ':nick'",
          action: 'delete',
        },
      ],
    },
  );
  await app.erase();
  expect(await app.lines('select n from mail')).toEqual(['2', '3']);
});

test('identifiers build on each other, come from lists and expressions, and lead back from an address', async () => {
  const app = await application(
    `create table devices (id text, person bigint); create table contacts (device text, emails text[], card jsonb);
     create table sent (n int, recipient text);
     insert into devices values ('d7', 7), ('d8', 8);
     insert into contacts values ('d7', '{A@x.example,"  ",b@x.example}', '{"tel": "555"}'), ('d8', '{c@x.example}', '{"tel": ""}');
     insert into sent values (1, 'a@x.example'), (2, 'B@x.example'), (3, 'c@x.example'), (4, '555'), (5, '  ');`,
    {
      identifiers: {
        address: { kind: 'email', table: 'contacts', column: 'emails', match: { device: 'device' } },
        phone: { kind: 'handle', table: 'contacts', sql: "card ->> 'tel'", match: { device: 'device' } },
        device: { kind: 'id', table: 'devices', column: 'id', match: { person: 'subject' } },
      },
      rules: [
        deletePerson,
        deleteBy('devices', { person: 'subject' }),
        deleteBy('contacts', { device: 'device' }),
        deleteBy('sent', { recipient: 'address' }),
        deleteBy('sent', { recipient: 'phone' }),
      ],
    },
  );
  expect((await findSubjectsByAddress(app.site, ' a@X.example')).map(({ key }) => key)).toEqual(['7']);
  await app.erase();
  expect(await app.lines('select n from sent')).toEqual(['3', '5']);
});

const devices = {
  schema: `create table devices (id text, person bigint); create table pings (device text); create table logins (person bigint);
    insert into devices values ('own', 7), ('family', 7), ('family', 8), ('own', null);
    insert into pings values ('own'), ('family'); insert into logins values (7), (8);`,
  inventory: {
    identifiers: { device: { kind: 'id', table: 'devices', column: 'id', match: { person: 'subject' } } },
    rules: [
      deletePerson,
      deleteBy('devices', { person: 'subject' }),
      deleteBy('pings', { device: 'device' }),
      deleteBy('logins', { person: 'subject' }, { revoke: true }),
    ],
  },
};

test.each([
  ['exclude', ['family']],
  ['confirm', []],
])('a shared value blocks all but the revocation, until staff %s it', async (decision, left) => {
  const app = await application(devices.schema, devices.inventory);
  const run = await app.open();
  expect(await blockersOf(execute(run))).toEqual(['shared_identifier']);
  expect([await app.lines('table logins'), await app.lines('table pings')]).toEqual([['8'], ['family', 'own']]);
  run.rulings = [{ kind: 'value', identifier: 'device', value: 'family', decision }];
  await execute(run);
  expect(await app.lines('table pings')).toEqual(left);
});

test('what an erasure wrote is no identifier: not a constant, a placeholder, an expression or a ghost', async () => {
  const app = await application(
    `alter table people add phone text, add login text; update people set phone = 'p' || id, login = 'l' || id;
     create table notes (about text); insert into notes values ('gone'), ('user-7'), ('eight');`,
    {
      identifiers: Object.fromEntries(
        ['nick', 'phone', 'login'].map((column) => [
          column,
          { kind: 'handle', table: 'people', column, match: { id: 'subject' } },
        ]),
      ),
      rules: [
        {
          ...deletePerson,
          action: 'redact',
          set: { nick: 'gone', phone: { placeholder: '{}' }, login: { sql: "'user-' || id" } },
          keep: ['email', 'joined'],
        },
        ...['nick', 'phone', 'login'].map((name) => deleteBy('notes', { about: name })),
      ],
    },
  );
  const run = await app.open();
  await execute(run);
  expect(run.stored.map(({ value }) => value).toSorted()).toEqual(['l7', 'p7', 'seven']);
  await app.erase('8');
  expect(await app.lines('table notes')).toEqual(['gone', 'user-7']);
});

test('after the verification an ID is still evidence of residue, and an address or a reused key is not', async () => {
  const app = await application(`create table log (person bigint, address text);`, {
    identifiers: { email },
    rules: [deletePerson, deleteBy('log', { person: 'subject' }), deleteBy('log', { address: 'email' })],
  });
  const run = await app.open();
  await execute(run);
  await app.sql(`insert into log values (null, 'seven@people.example')`);
  expect(await residueAtFence(run)).toEqual([]);
  await app.sql('insert into log values (7, null)');
  expect(await residueAtFence(run)).toEqual(['log']);
  await app.sql(`insert into people (id, joined) values (7, '2026-09-09')`);
  expect(await residueAtFence(run)).toEqual([]);
});

test('with no witness, an erased key that turns up again is for staff to decide', async () => {
  const app = await application('', { subject: { table: 'people', key: 'id' }, rules: [deletePerson] });
  const run = await app.open();
  await execute(run);
  await app.sql('insert into people (id) values (7)');
  expect(await blockersOf(residueAtFence(run))).toEqual(['subject_ambiguous']);
  expect(await residueAtFence({ ...run, rulings: [{ kind: 'subject', decision: 'exclude' }] })).toEqual([]);
  expect(await residueAtFence({ ...run, rulings: [{ kind: 'subject', decision: 'confirm' }] })).toEqual(['people']);
});

test("the witness does not depend on the server's time zone", async () => {
  const app = await application('', { rules: [deletePerson] });
  const before = await findSubject(app.site, '7');
  await app.sql(`alter database ${app.database.name} set timezone = 'Asia/Kathmandu'`);
  expect(await findSubject(app.reconnected(), '7')).toEqual(before);
});
