import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { expect, test } from '@jest/globals';
import { isListening } from '../../src/dev/ports.ts';
import { packagePath } from '../../src/package-root.ts';
import { commandEnv, main, quietus } from '../support/cli.ts';
import { startRelay } from '../support/relay.ts';
import { temporaryFolder } from '../support/run.ts';
import { until } from '../support/stack.ts';

async function startDev(dir: string) {
  const child = spawn(process.execPath, [main, 'dev', '--data-dir', dir, '--port', '0'], { env: commandEnv });
  const exited = once(child, 'exit');
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  await until('quietus dev', async () => output.includes('erase 3 --wait') || child.exitCode !== null);
  expect(output).toContain('Quietus is running');
  const env = parseEnv(readFileSync(join(dir, 'dev.env'), 'utf8')) as Record<string, string>;
  return {
    env,
    json: async (...args: string[]) => JSON.parse((await quietus(env, ...args, '--json')).stdout),
    async [Symbol.asyncDispose]() {
      child.kill('SIGTERM');
      expect(await exited).toEqual([0, null]);
      const ports = ['QUIETUS_URL', 'DATABASE_URL', 'TEMPORAL_UI_URL'].map((name) => Number(new URL(env[name]).port));
      expect(await Promise.all(ports.map(isListening))).toEqual([false, false, false]);
    },
  };
}

test('a case waits for its review across a restart of everything, and the commands complete it', async () => {
  const [dir, id] = [temporaryFolder(), crypto.randomUUID()];
  let checksum: string;
  {
    await using dev = await startDev(dir);
    const erased = await quietus(dev.env, 'erase', '3', '--wait', '--id', id);
    expect(erased).toMatchObject({ code: 0, stdout: expect.stringMatching(/feedback_votes +\d+ rows +deleted/) });
    expect(await quietus(dev.env, 'erase', '3')).toMatchObject({ code: 1, stderr: expect.stringContaining(id) });
    expect((await dev.json('erase', 'nobody')).code).toBe('subject_not_found');
    await dev.json('cases', 'claim', id);
    const tasks = packagePath('examples/community/tasks.yaml');
    checksum = (await dev.json('cases', 'propose', id, '--tasks', tasks, '--reason', 'All handled')).manifestChecksum;
  }
  await using dev = await startDev(dir);
  expect((await dev.json('cases', '--search', '3')).cases).toMatchObject([{ id, status: 'awaiting_review' }]);
  const { cases } = await dev.json('cases', '--view', 'all');
  expect(cases).toHaveLength(11);
  expect(new Set(cases.map(({ status }: any) => status))).toEqual(
    new Set(['scheduled', 'awaiting_approval', 'blocked', 'awaiting_review', 'completed', 'cancelled']),
  );
  const review = await quietus(
    dev.env,
    'cases',
    'review',
    id,
    '--checksum',
    checksum,
    '--decision',
    'complete_handling',
    '--reason',
    'Read',
  );
  expect(review).toMatchObject({ code: 0, stdout: expect.stringContaining('does not certify') });
  expect((await dev.json('cases', 'show', id)).status).toBe('completed');
  expect((await dev.json('staff')).staff).toHaveLength(4);

  const ownApplication = { ...dev.env, MEDIA_URL: 'file:///media' };
  const mixed = await quietus(
    ownApplication,
    'dev',
    '--data-dir',
    dir,
    '--port',
    '0',
    '--inventory',
    packagePath('examples/shop/inventory.yaml'),
  );
  expect(mixed).toMatchObject({ code: 1, stderr: expect.stringContaining('holds the cases of the demo') });

  const wrongSecret = await quietus({ ...dev.env, QUIETUS_SECRET: 'x'.repeat(32) }, 'worker');
  expect(wrongSecret).toMatchObject({ code: 1, stderr: expect.stringContaining('QUIETUS_SECRET does not open') });
  await using relay = await startRelay(Number(dev.env['TEMPORAL_ADDRESS'].split(':')[1]));
  relay.down();
  const noTemporal = await quietus({ ...dev.env, TEMPORAL_ADDRESS: `127.0.0.1:${relay.port}` }, 'worker');
  expect(noTemporal).toMatchObject({ code: 1, stderr: expect.stringContaining('Cannot reach Temporal') });
});

test('a port in use or a missing variable gets one message, and nothing is made', async () => {
  await using server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const port = String((server.address() as AddressInfo).port);
  const dir = join(temporaryFolder(), 'data');
  expect(await quietus({}, 'dev', '--data-dir', dir, '--port', port)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`Port ${port}`),
  });
  const inventory = packagePath('examples/community/inventory.yaml');
  const unset = await quietus({}, 'dev', '--data-dir', dir, '--inventory', inventory);
  expect(unset).toMatchObject({ code: 1, stderr: expect.stringContaining('APP_DATABASE_URL') });
  expect(existsSync(dir)).toBe(false);
});

test('every fault in the settings is reported at once, and wrong usage exits 2', async () => {
  const { code, stderr } = await quietus({ QUIETUS_SECRET: 'short', QUIETUS_PORT: 'eighty' }, 'serve');
  expect(code).toBe(1);
  for (const name of ['DATABASE_URL', 'QUIETUS_SECRET', 'TEMPORAL_ADDRESS', 'QUIETUS_PORT', 'QUIETUS_AAL2_VALUES'])
    expect(stderr).toContain(name);
  expect(stderr).not.toContain('short');
  expect((await quietus({}, 'erase')).code).toBe(2);
  expect((await quietus({}, '--help')).code).toBe(0);
});
