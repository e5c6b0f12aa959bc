import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { planExecution } from '../../src/cases/execute.ts';
import { placeHold } from '../../src/cases/holds.ts';
import { getCase } from '../../src/cases/read-case.ts';
import { runOf } from '../../src/cases/run.ts';
import { Stores } from '../../src/stores/stores.ts';
import { application, blockersOf, deletePerson, inventoryText } from '../support/engine.ts';
import { openLedger, type Ledger } from '../support/ledger.ts';

const inventory = (device = 'device') => ({
  identifiers: { [device]: { kind: 'id', table: 'bindings', column: 'device', match: { person: 'subject' } } },
  rules: [
    deletePerson,
    { table: 'bindings', match: { person: 'subject' }, action: 'delete' },
    { table: 'signals', match: { device }, action: 'retain', basis: 'Fraud' },
    { table: 'calls', match: { caller: device }, action: 'delete' },
    { table: 'calls', match: { callee: device }, action: 'delete' },
  ],
  retention: [{ table: 'signals', after: 'at', maxAge: '90 days' }],
});

let app: Awaited<ReturnType<typeof application>>;
let ledger: Ledger;
beforeAll(async () => {
  app = await application(
    `create table bindings (device text primary key, person bigint);
     create table signals (id serial primary key, device text, at timestamptz not null default '2020-01-01');
     create table calls (id serial primary key, caller text, callee text);
     insert into people (id) select generate_series(10, 30);`,
    inventory(),
  );
  ledger = await openLedger(inventoryText(inventory()), app.env);
});
afterAll(() => ledger[Symbol.asyncDispose]());

const bind = (person: number, device: string) =>
  app.sql(`insert into bindings values ('${device}', ${person}); insert into signals (device) values ('${device}')`);

async function afterSweep(prefix: string) {
  expect((await ledger.sweep()).status).toBe('completed');
  return app.lines(`select device from signals where device like '${prefix}%'`);
}

test('a device that is bound after the hold is held too, by its own hold alone, even once it is unbound', async () => {
  const lifts = await Array.fromAsync(['10', '11', '12'], (subject) => ledger.hold({ subject }));
  await Promise.all([bind(10, 'a10'), bind(12, 'a12'), bind(13, 'a13')]);
  expect(await afterSweep('a')).toEqual(['a10', 'a12']);
  await app.sql('delete from bindings');
  await lifts[0]();
  expect(await afterSweep('a')).toEqual(['a12']);
});

test("another person's case stops at a row of a device that was bound after the hold", async () => {
  await ledger.hold({ subject: '14' });
  await Promise.all([bind(14, 'b14'), bind(15, 'b15'), app.sql("insert into calls values (1, 'b14', 'b15')")]);
  const id = await ledger.open('15');
  const { control } = ledger.services;
  await planExecution(control, await runOf(ledger.services, await getCase(control, id), 'read'), async () => {});
  expect(await blockersOf(ledger.run(id))).toEqual(['on_hold']);
});

test('a replay spares a row of a device that was bound after the hold', async () => {
  await bind(16, 'c16');
  const id = await ledger.erase('16');
  await ledger.hold({ subject: '17' });
  await Promise.all([bind(17, 'c17'), app.sql("insert into calls values (2, 'c16', 'c17')")]);
  expect((await ledger.replay({ all: true })).findings).toEqual({ [id]: 'on_hold' });
});

test('a retry while the store is down takes nothing from a hold', async () => {
  const caseId = await ledger.open('18');
  await bind(18, 'd18');
  const request = { id: randomUUID(), kind: 'legal', reason: 'A claim', caseId } as const;
  const place = (services, wake) => placeHold(services, ledger.desk.administrator as never, request, wake);
  const crash = () => {
    throw new Error('Crashed');
  };
  await expect(place(ledger.services, crash)).rejects.toThrow('Crashed');
  expect(await blockersOf(place({ ...ledger.services, stores: new Stores({}) }, () => {}))).toEqual([
    'store_unavailable',
  ]);
  await app.sql('delete from bindings');
  expect(await afterSweep('d')).toEqual(['d18']);
});

test("a hold on an erased key keeps its retained rows under a renamed identifier too, and not a newcomer's", async () => {
  await bind(19, 'e19');
  await ledger.complete(await ledger.erase('19'));
  const lift = await ledger.hold({ subject: '19' });
  await app.sql("insert into people (id, joined) values (19, '2026-01-01')");
  await bind(19, 'e-newcomer');
  expect(await afterSweep('e')).toEqual(['e19']);
  await ledger.freeze(inventoryText(inventory('phone')));
  expect(await afterSweep('e')).toEqual(['e19']);
  await lift();
  expect(await afterSweep('e')).toEqual([]);
});
