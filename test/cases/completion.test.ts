import { randomBytes, randomUUID } from 'node:crypto';
import { afterAll, beforeAll, expect, jest, test } from '@jest/globals';
import { certificateView } from '../../src/api/views/certificate.ts';
import { reportView } from '../../src/api/views/erasure.ts';
import { readAfterCompletion } from '../../src/cases/execute.ts';
import { openCase } from '../../src/cases/open-case.ts';
import { getCase } from '../../src/cases/read-case.ts';
import { runOf, Stopped } from '../../src/cases/run.ts';
import { undelivered } from '../../src/cases/undelivered.ts';
import { settleReview } from '../../src/handling/reviews.ts';
import { Stores } from '../../src/stores/stores.ts';
import { openTransaction } from '../support/blog.ts';
import { application, blockersOf, deletePerson, execute, inventoryText, rowsIn } from '../support/engine.ts';
import { openLedger, type Ledger } from '../support/ledger.ts';
import { until } from '../support/stack.ts';

const account = { rules: [{ ...deletePerson, action: 'redact', set: { nick: null, email: null }, keep: ['joined'] }] };
const notes = { rules: [{ table: 'notes', match: { person: 'subject' }, action: 'delete' }] };

let app: Awaited<ReturnType<typeof application>>;
let ledger: Ledger;
beforeAll(async () => {
  app = await application(
    'create table notes (person bigint); insert into people (id) select generate_series(10, 20);',
    { scopes: { notes, account } },
  );
  ledger = await openLedger(inventoryText({ scopes: { notes, account } }), app.env);
});
afterAll(() => ledger[Symbol.asyncDispose]());

const read = (id: string) => getCase(ledger.services.control, id);
const whileDown = () => ({ ...ledger.services, stores: new Stores({}) });

test('a second settlement waits for a slow one with no connection, and takes its outcome', async () => {
  const { desk, services } = ledger;
  const id = await ledger.erase('10');
  await desk.call('claim_case', { ...desk.operator, case: id });
  const proposal = await desk.draft(id);
  await desk.call('propose_handling', proposal);
  const { attempt } = await desk.attempt(id, await desk.approval(proposal.proposal));

  await using slow = await openTransaction(desk.database.ownerUrl, 'LOCK control.review IN SHARE MODE');
  const first = settleReview(services, id, attempt);
  await slow.untilWaitedFor();
  const connect = jest.spyOn(services.stores, 'connect');
  const second = settleReview(services, id, attempt);
  await until('it to have asked for its turn twice', async () => connect.mock.calls.length > 2);
  await slow.commit();
  expect(await Promise.all([first, second])).toEqual(['accepted', 'accepted']);
});

test('the reconciler leaves a read after completion alone once it has begun, and it is made once', async () => {
  const { desk, services } = ledger;
  const id = await ledger.complete(await ledger.erase('11'));
  await desk.owner.sql("UPDATE control.erasure_case SET wake_requested_at = now() - interval '1 minute'");
  expect((await undelivered(services.control)).caseIds).toContain(id);
  const move = async () => (await desk.call('next_move', { case: id })).to;
  expect([await move(), await move()]).toEqual(['read_again', 'read_again']);
  expect((await undelivered(services.control)).caseIds).not.toContain(id);
  await readAfterCompletion(services, id);
  await expect(readAfterCompletion(services, id)).rejects.toThrow(Stopped);
  expect(await move()).toBe('end');
});

test('a request that comes during an outage is recorded, without what could be an address', async () => {
  const caller = { apiKey: ledger.desk.request().apiKey };
  const identity = { method: 'link', reference: 'Sent to <Seven@people.example> at noon' };
  const request = { id: randomUUID(), subject: '7', identity };
  expect(await openCase(whileDown(), caller, request)).toBe(true);
  expect((await read(request.id)).identityReference).toBe('Sent to [withheld] at noon');
  expect(await openCase(ledger.services, caller, request)).toBe(false);
});

test("an HTTP store's keys expire with the addresses, and listed keys stay", async () => {
  const id = await ledger.open('12');
  for (const topic of ['deferred', 'objects'])
    await ledger.desk.call('add_page', { case: id, topic, digest: randomBytes(32), sealedPage: randomBytes(32) });
  const scopes = ['notes', 'account'].map((name) => ({ name, rules: [] }));
  const { executionId: execution } = await read(id);
  await ledger.desk.call('record_verification', { case: id, execution, receipt: scopes, keepAddresses: '0' });
  await ledger.complete(id);
  await ledger.desk.call('shred_expired_values');
  expect(await ledger.desk.service.sql('SELECT topic FROM control.stored_page')).toEqual([{ topic: 'objects' }]);
});

test('a dropped scope is not called completed, and counts that cannot be read are not signed', async () => {
  const { desk, services } = ledger;
  await app.sql('insert into notes values (13), (13)');
  const id = await ledger.open('13');
  await execute(await runOf(services, await read(id), 'write'));
  await desk.block(id, 'inventory_drift');
  await app.sql('drop table notes');
  await ledger.freeze(inventoryText({ scopes: { account } }));
  await desk.call('next_move', { case: id });
  await ledger.run(id);
  expect((await reportView(whileDown(), await read(id))).uncountedExecutions).toBe(1);
  await ledger.complete(id);

  expect((await reportView(services, await read(id))).scopes).toMatchObject([
    { name: 'notes', status: 'dropped', readBackAt: null },
    { name: 'account', status: 'completed', readBackAt: expect.any(String) },
  ]);
  expect(await blockersOf(certificateView(whileDown(), id))).toEqual(['store_unavailable']);
  const { scopes, uncountedExecutions } = (await certificateView(services, id)).certificate;
  expect([scopes[0].status, rowsIn(scopes), uncountedExecutions]).toEqual(['dropped', { notes: 2 }, 0]);
});
