import { expect, test } from '@jest/globals';
import { scanSubject } from '../../src/erasure/scan/scan.ts';
import { allRows } from '../support/drafts.ts';
import { application, deletePerson } from '../support/engine.ts';

const own = { table: 'people', match: { id: 'subject' } };
const identifiers = {
  email: { ...own, kind: 'email', column: 'email' },
  nick: { ...own, kind: 'handle', column: 'nick' },
};

async function scanned(schema: string, rules: object[] = [], ignore = {}) {
  const app = await application(schema, { identifiers, rules: [deletePerson, ...rules], ignore });
  const before = await allRows(app.database).catch(() => []);
  const { places, gaps } = await scanSubject(app.site, '7');
  expect(await allRows(app.database).catch(() => [])).toEqual(before);
  const lines = places.map((at) => `${at.table}.${at.column} ${at.identifier} ${at.unmatched}+${at.kept}`);
  return { lines, places, gaps };
}

test('an identifier is found in text, arrays and JSON, in ignored tables too', async () => {
  const { lines, places } = await scanned(
    String.raw`
    create table logs (line text, sent_to varchar(80)[], ids bigint[], doc jsonb, raw json, n int);
    insert into logs (line) values ('Mail to <SEVEN@people.example>.'), ('thanks, @seven!'), ('seven');
    insert into logs (sent_to, ids, n) values ('{x,seven@people.example}', '{6,7}', 7);
    insert into logs (doc) values ('{"a": [{"b": 7}]}'), ('{"seven@people.example": true}');
    insert into logs (raw) values ('{"note": "line\nseven\u0040people.example"}');`,
    [],
    { logs: 'Nothing personal' },
  );
  expect(lines).toEqual([
    'logs.line email 1+0',
    'logs.line nick 2+0',
    'logs.sent_to email 1+0',
    'logs.ids subject 1+0',
    'logs.doc subject 1+0',
    'logs.doc email 1+0',
    'logs.raw email 1+0',
  ]);
  expect(places.every(({ ignored }) => ignored)).toBe(true);
  expect(places.filter(({ mayCoincide }) => mayCoincide).map(({ column }) => column)).toEqual(['ids', 'doc']);
});

test("other people's look-alikes are not reported", async () => {
  const { lines } = await scanned(`
    create table logs (line text, doc jsonb);
    insert into logs select line, jsonb_build_object('line', line, 'n', 77) from unnest(array[
      'twenty.seven@people.example', 'seven@people.example.org', 'seven@peopleXexample', 'page 7 of 9',
      'seven dwarfs', '@seventeen']) line`);
  expect(lines).toEqual([]);
});

test("a small key is passed over only where the JSON says that it is another table's", async () => {
  const { lines } = await scanned(`
    create table shops (id int primary key);
    create table sellers (id bigint primary key references people);
    create table jobs (chance jsonb, beside jsonb, borrowed jsonb);
    insert into jobs values ('{"shop": 7, "args": {"shopId": "7"}}', '{"shop_id": 7, "for": 7}', '{"seller_id": 7}')`);
  expect(lines).toEqual(['jobs.beside subject 1+0', 'jobs.borrowed subject 1+0']);
});

test('a value that needs escaping in a pattern or in JSON is found', async () => {
  const { lines } = await scanned(String.raw`
    update people set nick = 'q"100%_\sure' where id = 7;
    create table logs (line text, doc jsonb);
    insert into logs select 'by ' || nick, jsonb_build_array(nick) from people`);
  expect(lines).toEqual(['logs.line nick 1+0', 'logs.doc nick 1+0']);
});

test('a row that a rule matches counts only if the value would outlive the rule', async () => {
  const match = { person_id: 'subject' };
  const { lines } = await scanned(
    `create table notes (person_id bigint, body text);
     create table bills (person_id bigint, sent_to text, copy_to text);
     create table rooms (state jsonb);
     insert into notes values (7, 'seven@people.example'), (8, 'ask seven@people.example');
     insert into bills values (7, 'seven@people.example', 'seven@people.example');
     insert into rooms values ('{"members": [7, 8]}'), ('{"members": [7], "host": 7}');`,
    [
      { table: 'notes', match, action: 'delete' },
      { table: 'bills', match, action: 'redact', set: { sent_to: null }, keep: ['copy_to'] },
      { table: 'rooms', match: { 'state.members': 'subject' }, action: 'unlink' },
    ],
  );
  expect(lines).toEqual(['bills.copy_to email 0+1', 'notes.body email 1+0', 'rooms.state subject 0+1']);
});

test('partitions count once, and inheriting tables and materialised views are searched', async () => {
  const { lines } = await scanned(`
    create table events (n int, who text) partition by list (n);
    create table events_rest partition of events default;
    create table base (a text);
    create table heir (b text) inherits (base);
    insert into events values (1, 'seven');
    insert into heir values (null, 'seven');
    create materialized view directory as select nick from people;
    create materialized view unfilled as select nick from people with no data;`);
  expect(lines).toEqual(['directory.nick nick 1+0', 'events.who nick 1+0', 'heir.b nick 1+0']);
});

test('a table that cannot be read in full is named, and never passed as clean', async () => {
  const { gaps } = await scanned(`
    create table hidden (line text);
    alter table hidden enable row level security, force row level security;
    create table closed (line text);
    revoke all on closed from current_user;`);
  expect(gaps).toEqual([
    { name: 'closed', reason: 'The role may not read it.' },
    { name: 'hidden', reason: 'Row-level security hides rows from the role.' },
  ]);
});
