import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Client, Connection } from '@temporalio/client';
import pMap from 'p-map';
import { addBulkRows, seedCommunity } from '../../examples/community/seed.ts';
import type { Plan } from '../../src/cases/execute.ts';
import { asOwner } from '../../src/control/owner.ts';
import { packagePath } from '../../src/package-root.ts';
import { completeCase, erasedAtMs, requestErasure, untilErased } from '../harness/api.ts';
import { deploy, startServers } from '../harness/deployment.ts';
import { emptyQueue, startEmptyWorker } from './empty-worker.ts';
import { chosen, elapsedMs, percentile, report, rounds, sideBySide } from './measure.ts';

const [oneByOne, atOnce] = [40, 500];
// Temporal's development server times out when hundreds of starts reach it in the same instant.
const startAll = <T>(start: () => Promise<T>): Promise<T[]> => pMap(Array(atOnce).keys(), start, { concurrency: 32 });

await using servers = await startServers();
const databaseUrl = new URL('/community', servers.superuserUrl).href;
const mediaDir = join(servers.dir, 'media');
await asOwner(servers.superuserUrl, (client) => client.query('create database community'));
await seedCommunity({ databaseUrl, mediaDir, accounts: 2000 + rounds * (oneByOne + atOnce), seed: 7 });
await asOwner(databaseUrl, (client) => client.query('vacuum analyze'));
await using deployment = await deploy(
  servers,
  await readFile(packagePath('examples/community/inventory.yaml'), 'utf8'),
  {
    APP_DATABASE_URL: databaseUrl,
    MEDIA_URL: pathToFileURL(mediaDir).href,
  },
);
await Promise.all([deployment.launch('worker'), deployment.launch('serve')]);
const temporal = new Client({ connection: await Connection.connect(servers.temporal) });

let account = 10;
const requestNext = (): Promise<string> => requestErasure(deployment, String(++account));

/** The plan that a real case followed, from its history. */
async function planOf(caseId: string): Promise<Plan> {
  await untilErased(deployment, caseId);
  for (;;) {
    const { events } = await temporal.workflow.getHandle(caseId).fetchHistory();
    const results = events!.map(({ markerRecordedEventAttributes: marker }) =>
      Buffer.from(marker?.details?.['result']?.payloads?.[0]?.data ?? []).toString(),
    );
    const found = results.find((result) => result.includes('"revoke"'));
    if (found) return JSON.parse(found) as Plan;
  }
}

const waiting = new Map<string, () => void>();
await using parts = new AsyncDisposableStack();
parts.defer(() => temporal.connection.close());
const plan = await planOf(await requestNext());
parts.use(await startEmptyWorker(servers.temporal.address, plan, (caseId) => waiting.get(caseId)?.()));

async function p95Of(once: () => Promise<number>): Promise<number> {
  const samples: number[] = [];
  while (samples.length < oneByOne) samples.push(await once());
  return percentile(samples, 0.95);
}

async function answers(): Promise<void> {
  const samples = await sideBySide({
    'An empty workflow': () =>
      p95Of(() =>
        elapsedMs(() => temporal.workflow.execute('empty', { taskQueue: emptyQueue, workflowId: randomUUID() })),
      ),
    'POST /v1/erasures': () =>
      p95Of(async () => {
        let id = '';
        const ms = await elapsedMs(async () => (id = await requestNext()));
        await untilErased(deployment, id);
        return ms;
      }),
  });
  report(`The p95 of ${oneByOne} requests, one by one`, samples, { against: 'An empty workflow' });
}

async function startEmptyCase(): Promise<{ erased: Promise<void> }> {
  const workflowId = randomUUID();
  const { promise: erased, resolve } = Promise.withResolvers<void>();
  waiting.set(workflowId, resolve);
  await temporal.workflow.start('erasureCase', { taskQueue: emptyQueue, workflowId, args: [workflowId] });
  return { erased };
}

async function rate(): Promise<void> {
  const samples = await sideBySide({
    'Empty activities': async () =>
      (1000 * atOnce) /
      (await elapsedMs(async () => Promise.all((await startAll(startEmptyCase)).map(({ erased }) => erased)))),
    async Quietus() {
      const started = Date.now();
      let ended = started;
      for (const id of await startAll(requestNext))
        ended = Math.max(ended, erasedAtMs(await untilErased(deployment, id)));
      return (1000 * atOnce) / (ended - started);
    },
  });
  report(`${atOnce} cases at once`, samples, { against: 'Empty activities', unit: 'a second' });
}

async function history(): Promise<void> {
  const eventsWith = (rows: number) => async (): Promise<number> => {
    await addBulkRows({ databaseUrl, account: String(account + 1), nonces: rows, comments: rows, votes: rows });
    const { id } = await untilErased(deployment, await requestNext());
    await completeCase(deployment, id);
    await temporal.workflow.getHandle(id).result();
    return (await temporal.workflow.getHandle(id).describe()).historyLength;
  };
  const samples = await sideBySide({ 'A small account': eventsWith(0), 'With 150,000 more rows': eventsWith(50_000) });
  report("A completed case's history", samples, { unit: 'events' });
}

for (const [, part] of chosen({ answers, rate, history })) await part();
