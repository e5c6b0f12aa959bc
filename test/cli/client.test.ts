import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, test } from '@jest/globals';
import { quietus } from '../support/cli.ts';

test('a command waits as long as the rate limit says, and goes on', async () => {
  const answers = [
    [429, 'application/problem+json', { code: 'rate_limited' }],
    [200, 'application/json', { keys: [] }],
  ] as const;
  let calls = 0;
  await using server = createServer((_, response) => {
    const [status, type, body] = answers[calls++];
    response.writeHead(status, { 'content-type': type, 'retry-after': 1 }).end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const QUIETUS_URL = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const { code, stdout, stderr } = await quietus({ QUIETUS_URL }, 'certificate', 'keys');
  expect([code, JSON.parse(stdout), stderr]).toEqual([0, { keys: [] }, "Waiting 1 s for the API's rate limit.\n"]);
});
