import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, test } from '@jest/globals';
import { Webhook } from 'standardwebhooks';
import { openObjectStore } from '../../../src/stores/objects/open.ts';
import { purgeAll } from '../../support/objects.ts';

const secret = `whsec_${randomBytes(32).toString('base64')}`;

/** An application that gives these statuses in turn, and then the last one again. */
async function application(...statuses: number[]) {
  const calls = [];
  const server = createServer((request, response) => {
    void text(request).then((body) => {
      const status = statuses[calls.length] ?? statuses.at(-1);
      calls.push({ path: request.url, headers: request.headers, body });
      return response.writeHead(status, { location: '/elsewhere', connection: 'close' }).end();
    });
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const env = { AT: `http://127.0.0.1:${server.address().port}/purge`, SIGNING: secret };
  const store = openObjectStore('payments', { type: 'http', env: 'AT', secretEnv: 'SIGNING' }, env);
  return { store, calls, [Symbol.asyncDispose]: () => server[Symbol.asyncDispose]() };
}

test('a purge is a signed call, retried under one ID until it is confirmed', async () => {
  await using app = await application(503, 202, 204);
  await purgeAll(app.store, 'cus_"é"');
  const events = app.calls.map(({ body, headers }) => new Webhook(secret).verify(body, headers));
  expect(events).toHaveLength(3);
  expect(events[2]).toMatchObject({ type: 'object.purge', data: { store: 'payments', key: 'cus_"é"' } });
  expect(new Set(app.calls.map(({ headers }) => headers['webhook-id'])).size).toBe(1);
});

test.each([307, 404])('%i confirms nothing, and leads nowhere else', async (status) => {
  await using app = await application(status);
  await expect(purgeAll(app.store, 'cus_1')).rejects.toThrow(`unavailable: its endpoint answered ${status}`);
  expect(app.calls.map(({ path }) => path)).toEqual(['/purge', '/purge', '/purge']);
});

test('a refusal makes the key uncertain, and is not retried', async () => {
  await using app = await application(409);
  const error = await purgeAll(app.store, 'cus_1').catch((caught) => caught);
  expect([error.name, error.keys, app.calls.length]).toEqual(['ObjectsUncertain', ['cus_1'], 1]);
});

test('any answer passes a ping, and none is an outage', async () => {
  const app = await application(405);
  await app.store.ping();
  await app[Symbol.asyncDispose]();
  await expect(app.store.ping()).rejects.toThrow('The store payments is unavailable: ECONNREFUSED.');
});

test('many purges at once make no more calls at a time than the limit on connections', async () => {
  const [waiting, peaks] = [[], []];
  // It answers only when the limit is reached, and after a pause in which a further call would arrive.
  await using server = createServer((_, response) => {
    peaks.push(waiting.push(response));
    if (waiting.length === 4) setTimeout(() => waiting.splice(0).map((each) => each.writeHead(204).end()), 50);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const env = { AT: `http://127.0.0.1:${server.address().port}`, AT_SECRET: secret };
  const store = openObjectStore('payments', { type: 'http', env: 'AT' }, env, 4);
  await Promise.all(Array.from({ length: 12 }, (_, at) => purgeAll(store, `cus_${at}`)));
  expect([peaks.length, Math.max(...peaks)]).toEqual([12, 4]);
});
