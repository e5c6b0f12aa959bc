import { randomBytes } from 'node:crypto';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { verifyWebhook } from '../../src/client/index.ts';
import { openControl, type Control } from '../../src/control/control.ts';
import { createLogger } from '../../src/log.ts';
import { startCourier } from '../../src/webhooks/courier.ts';
import { addTarget, targetsWithBacklogs } from '../../src/webhooks/targets.ts';
import { answerOf, useDesk } from '../support/desk.ts';
import { startReceiver } from '../support/receiver.ts';
import { until } from '../support/stack.ts';

const desk = useDesk();
const logs: string[] = [];
const log = createLogger('info', { write: (line) => void logs.push(line) });
let control: Control;
beforeAll(
  async () => void (control = await openControl({ databaseUrl: desk.database.serviceUrl, secret: 's'.repeat(32) })),
);
afterAll(() => control[Symbol.asyncDispose]());

const queued = () => desk.service.sql('TABLE control.webhook_delivery');
const drained = () => until('every delivery', async () => (await queued()).length === 0);
const attempted = (count: number) =>
  until('an attempt', async () => (await queued()).find(({ attempts }) => attempts === count));
const passTime = () => desk.owner.sql('UPDATE control.webhook_delivery SET due_at = now() WHERE due_at IS NOT NULL');
const erased = async () => desk.verify(await desk.open());

async function target(status?: number) {
  const receiver = await startReceiver(status);
  const { id, secret } = await addTarget(control, desk.administrator as never, receiver.url);
  return {
    id,
    receiver,
    events: () => receiver.calls.map((call) => verifyWebhook(secret, call)),
    async [Symbol.asyncDispose]() {
      await desk.call('remove_webhook_target', { ...desk.administrator, target: id });
      await receiver[Symbol.asyncDispose]();
    },
  };
}

test('with no target, nothing is queued', async () => {
  await erased();
  expect(await queued()).toEqual([]);
});

test('erasure, completion and each way of being blocked are announced, and nothing else', async () => {
  await using app = await target();
  const { id: completed, review } = await desk.proposed();
  await desk.call('settle_review', await desk.attempt(completed, review));
  const [blocked, held] = [await desk.open(), await desk.open()];
  await desk.block(blocked, 'store_unavailable');
  await desk.block(blocked);
  await desk.hold(held);
  await desk.hold(held);
  const subjectDigest = randomBytes(32);
  await desk.call('place_hold', desk.holdOn(subjectDigest));
  const openedHeld = await desk.open({ subjectDigest });

  await using couriers = new AsyncDisposableStack();
  couriers.use(startCourier(control, log));
  await drained();
  const wanted = [
    ['erasure.erased', { id: completed }],
    ['erasure.completed', { id: completed }],
    ['erasure.blocked', { id: blocked, codes: ['store_unavailable'] }],
    ['erasure.blocked', { id: held, codes: ['on_hold'] }],
    ['erasure.blocked', { id: openedHeld, codes: ['on_hold'] }],
  ];
  expect(new Set(app.events().map(({ type, data }) => [type, data]))).toEqual(new Set(wanted));
  expect(app.events()).toHaveLength(wanted.length);
});

test('a webhook commits or rolls back with its event', async () => {
  await using app = await target();
  const id = await desk.open();
  await desk.service.sql('BEGIN');
  await desk.verify(id);
  expect(await queued()).toMatchObject([{ target_id: app.id }]);
  await desk.service.sql('ROLLBACK');
  expect(await queued()).toEqual([]);
});

test('a failure is shown and retried ever later under one ID, then abandoned until staff retry it', async () => {
  await using app = await target(302);
  await erased();
  await using couriers = new AsyncDisposableStack();
  couriers.use(startCourier(control, log));
  const first = await attempted(1);
  expect(await targetsWithBacklogs(control)).toMatchObject([{ failing: 1, abandoned: 0, lastFailure: 'HTTP 302' }]);
  await passTime();
  const second = await attempted(2);
  expect(second.due_at - second.failed_at).toBeGreaterThan(2 * (first.due_at - first.failed_at));
  expect(logs.join()).toContain('Webhooks were not delivered');

  await desk.owner.sql('UPDATE control.webhook_delivery SET attempts = 19, due_at = now()');
  await attempted(20);
  expect(await targetsWithBacklogs(control)).toMatchObject([{ failing: 0, abandoned: 1 }]);
  app.receiver.status = 200;
  await desk.call('retry_webhooks', { ...desk.administrator, target: app.id });
  await drained();
  expect(app.receiver.calls.map(({ headers }) => headers['webhook-id'])).toEqual(Array(4).fill(`msg_${first.id}`));
});

test('what a worker claimed before it died is sent once the claim runs out', async () => {
  await using app = await target();
  await erased();
  const claim = () => desk.call('claim_webhooks', { target: app.id, limit: 10 });
  expect(await claim()).toHaveLength(1);
  expect(await claim()).toEqual([]);
  await passTime();
  await using couriers = new AsyncDisposableStack();
  couriers.use(startCourier(control, log));
  await drained();
  expect(app.events()).toHaveLength(1);
});

test('several workers send each event once, while another target hangs', async () => {
  await using couriers = new AsyncDisposableStack();
  await using hanging = await target(0);
  await using app = await target();
  for (let count = 0; count < 60; count++) await erased();
  for (let count = 0; count < 3; count++) couriers.use(startCourier(control, log));
  await until('the deliveries', async () => (await queued()).every(({ target_id }) => target_id !== app.id));
  expect(app.events()).toHaveLength(60);
  expect(new Set(app.events().map(({ data }) => data.id)).size).toBe(60);
  expect(await targetsWithBacklogs(control)).toMatchObject([
    { id: hanging.id, waiting: 60, failing: 0 },
    { waiting: 0 },
  ]);
});

test('only an administrator adds a target, at an http URL, and ten at most', async () => {
  await using receiver = await startReceiver();
  const add = (by: object, url = receiver.url) => answerOf(addTarget(control, by as never, url));
  expect(await add(desk.operator)).toBe('not_permitted');
  for (const url of ['hooks', receiver.url.replace('http', 'ftp'), receiver.url.replace('//', '//a:b@')]) {
    expect(await add(desk.administrator, url)).toBe('invalid_request');
  }
  for (let count = 0; count < 10; count++) await add(desk.administrator);
  expect(await add(desk.administrator)).toBe('too_many_targets');
});
