import { expect, test } from '@jest/globals';
import { application, blockersOf, deletePerson, inventoryText } from '../support/engine.ts';
import { openLedger } from '../support/ledger.ts';

const mine = (table, action, more = {}) => ({ table, match: { person: 'subject' }, action, ...more });
const redactPerson = { ...deletePerson, action: 'redact', set: { email: null, nick: null }, keep: ['joined'] };
const email = { kind: 'email', table: 'people', column: 'email', match: { id: 'subject' } };

async function start(schema: string, inventory: object, files: string[] = []) {
  const app = await application(schema, inventory, files);
  const ledger = await openLedger(inventoryText(inventory), app.env);
  return { ...app, ...ledger };
}

test('a second request knows the IDs that the first case erased, and spares what that one retained', async () => {
  await using world = await start(
    `create table devices (person bigint, serial int); insert into devices values (7, 70), (8, 80);
     create table pings (serial int);
     create table invoices (id int primary key, person bigint, billed_to text);
     insert into invoices values (1, 7, 'seven@people.example'), (2, 7, 'nobody')`,
    {
      identifiers: { email, device: { kind: 'id', table: 'devices', column: 'serial', match: { person: 'subject' } } },
      rules: [
        redactPerson,
        mine(['devices', 'invoices'], 'delete'),
        { table: 'pings', match: { serial: 'device' }, action: 'delete' },
        { table: 'invoices', match: { billed_to: 'email' }, action: 'retain', basis: 'Tax' },
      ],
    },
  );
  await world.complete(await world.erase('7'));
  await world.sql('insert into pings values (70), (80)');
  await world.complete(await world.erase('7'));
  await world.sql('insert into pings values (70)');
  await world.erase('7');
  expect([await world.lines('table pings'), await world.lines('select id from invoices')]).toEqual([['80'], ['1']]);
});

test('a follow-up case does not decide again what the first case spared', async () => {
  const where = 'not exists (select from seats where club = clubs.id)';
  await using world = await start(
    `create table clubs (id int primary key, person bigint); insert into clubs values (1, 7);
     create table seats (club int, person bigint); insert into seats values (1, 7)`,
    { rules: [deletePerson, mine('seats', 'delete'), mine('clubs', 'delete', { where })] },
  );
  const first = await world.complete(await world.erase('7'));
  await world.sql('insert into seats values (2, 7)');
  const { call, operator, reviewer, read } = world.desk;
  const next = await call('record_late_read', { case: first, residue: [{ scope: 'main', place: 'seats' }] });
  await call('claim_case', { ...operator, case: next });
  await call('approve_case', { ...reviewer, case: next, planChecksum: (await read(next)).plan_checksum });
  await world.run(next);
  expect([await world.lines('table seats'), await world.lines('table clubs')]).toEqual([[], ['1 7']]);
});

test("a replay leaves what a row's new owner has put under the same key", async () => {
  await using world = await start(
    'create table teams (id int primary key, person bigint); insert into teams values (1, 7), (2, 7)',
    { rules: [deletePerson, mine('teams', 'unlink', { objects: [{ store: 'media', key: 'logos/{id}' }] })] },
    ['logos/1', 'logos/2'],
  );
  await world.erase('7');
  await world.sql('update teams set person = 8 where id = 1');
  ['logos/1', 'logos/2'].forEach(world.put);
  expect([(await world.replay({ all: true })).status, world.files()]).toEqual(['completed', ['logos/1']]);
});

test("a replay takes a restored row that no `match` names, and not a newcomer's with its key", async () => {
  const where = 'address in (select email from people where id = any (:subject::bigint[]))';
  await using world = await start(
    `create table letters (address text primary key, since int); insert into letters values ('seven@people.example', 1)`,
    { rules: [deletePerson, { table: 'letters', where, action: 'delete' }] },
  );
  await world.erase('7');
  for (const [since, left] of [
    [1, 0],
    [2, 1],
  ]) {
    await world.sql(`insert into letters values ('seven@people.example', ${since})`);
    await world.replay({ all: true });
    expect(await world.lines('table letters')).toHaveLength(left);
  }
});

test('an account whose witness changed before the first write is not passed over in silence', async () => {
  await using world = await start('', { rules: [deletePerson] });
  const id = await world.open('7');
  await world.sql("update people set joined = joined + interval '1 second' where id = 7");
  expect(await blockersOf(world.run(id))).toEqual(['subject_ambiguous']);
  await world.desk.call('cancel_case', { ...world.desk.operator, case: id });
  await world.erase('7');
  expect(await world.lines('select id from people')).toEqual(['8']);
});
