// `quietus replay --check` and the suppression check, with 1,000 and with 1,000,000 executions in the ledger.
import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { callersOf } from '../../src/dev/demo-handling.ts';
import type { LocalServers } from '../../src/dev/local-servers.ts';
import { packagePath } from '../../src/package-root.ts';
import { deploy, startServers, type Deployment } from '../harness/deployment.ts';
import { addErased, addFiller, idAt, runCommand, runIn } from './ledger.ts';
import { elapsedMs, median, report, sideBySide } from './measure.ts';

const [small, large] = [1000, 1_000_000];
const [known, requestsPerRound] = [200, 200];

interface Ledger {
  readonly size: number;
  readonly servers: LocalServers;
  readonly deployment: Deployment;
}

await using parts = new AsyncDisposableStack();

async function ledgerOf(size: number): Promise<Ledger> {
  const servers = parts.use(await startServers());
  const inventory = await readFile(packagePath('examples/community/inventory.yaml'), 'utf8');
  const deployment = parts.use(await deploy(servers, inventory, await servers.loadExample()));
  const erased = Array.from({ length: known }, (_, at) => ({
    key: String(10_000 + at),
    witness: '[]',
    values: [{ identifier: 'contributor', kind: 'id' as const, value: `device-${at}` }],
    pages: [],
  }));
  await addErased(servers, deployment, erased);
  await addFiller(servers, known + 1, size);
  const journal = `insert into quietus.executions (id, verified_at) select ${idAt('n')}, now() from generate_series(1, ${size}) n`;
  await runIn(servers, 'community', journal, 'vacuum analyze');
  await deployment.launch('serve');
  // A worker raises the watermark as the ledger grows. Here it has all of it to catch up with.
  const worker = await deployment.launch('worker');
  while ((await runIn(servers, 'community', `select from quietus.watermark where position = ${size}`)).length === 0)
    await sleep(500);
  await worker[Symbol.asyncDispose]();
  return { size, servers, deployment };
}

const ledgers = [await ledgerOf(small), await ledgerOf(large)];
const nameOf = (size: number): string => `${size.toLocaleString('en')} executions`;

async function compare(
  title: string,
  times: number,
  once: (ledger: Ledger, at: number) => Promise<unknown>,
): Promise<void> {
  const medianFor = (ledger: Ledger) => async (): Promise<number> => {
    const samples: number[] = [];
    for (let at = 0; at < times; at++) samples.push(await elapsedMs(() => once(ledger, at)));
    return median(samples);
  };
  const methods = Object.fromEntries(ledgers.map((ledger) => [nameOf(ledger.size), medianFor(ledger)]));
  report(title, await sideBySide(methods), { against: nameOf(small) });
}

async function compareChecks(when: string, exitCode: number): Promise<void> {
  await compare(`quietus replay --check, ${when}`, 3, ({ deployment }) =>
    runCommand(deployment, ['replay', '--check'], exitCode),
  );
  await compare(`GET /admin/ledger, which it calls, ${when}`, requestsPerRound, ({ deployment }) =>
    callersOf(deployment).application('/admin/ledger'),
  );
}

await compare(
  'POST /v1/suppressions/check, half of them for erased IDs',
  requestsPerRound,
  async ({ deployment }, at) => {
    const query = { identifier: 'contributor', value: `${at % 2 === 0 ? 'device' : 'other'}-${at}` };
    const answer = await callersOf(deployment).application('/v1/suppressions/check', query);
    assert.deepEqual(answer, { suppressed: at % 2 === 0 });
  },
);
await compareChecks('with nothing restored', 0);

for (const { size, servers } of ledgers) {
  const [mark] = await runIn<{ token: string }>(
    servers,
    'quietus',
    `select guard.position_token(e) as token from control.execution e where position = ${size / 2 - 20}`,
  );
  await runIn(
    servers,
    'community',
    `delete from quietus.executions where id > ${idAt(String(size / 2))}`,
    `update quietus.watermark set position = ${size / 2 - 20}, token = '${mark!.token}'`,
    'vacuum analyze',
  );
}
await compareChecks('with the store restored to halfway', 1);
