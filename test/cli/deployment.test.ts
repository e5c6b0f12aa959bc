import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { startIdentityProvider } from '../../src/dev/identity.ts';
import { freePort, isListening } from '../../src/dev/ports.ts';
import { commandEnv, main, quietus } from '../support/cli.ts';
import { createDatabase, query, superuserUrl } from '../support/postgres.ts';
import { temporaryFolder } from '../support/run.ts';
import { until } from '../support/stack.ts';
import { createNamespace, deleteSchedules } from '../support/temporal.ts';

function serve(env: object, command: string) {
  const child = spawn(process.execPath, [main, command], { env: { ...commandEnv, ...env }, stdio: 'ignore' });
  const exited = once(child, 'exit');
  return {
    async [Symbol.asyncDispose]() {
      child.kill('SIGTERM');
      expect(await exited).toEqual([0, null]);
    },
  };
}

test('migrate, serve and worker make a deployment, which staff set up from the command line', async () => {
  const [control, app, temporal, port] = await Promise.all([
    createDatabase(),
    createDatabase(),
    createNamespace(),
    freePort(),
  ]);
  await query(superuserUrl(), `ALTER ROLE ${control.owner} CREATEROLE`);
  await app.query('CREATE TABLE users (id uuid PRIMARY KEY)');
  const [{ id: subject }] = await app.query('INSERT INTO users VALUES (gen_random_uuid()) RETURNING id');
  const dir = temporaryFolder();
  const inventory = join(dir, 'inventory.yaml');
  const rules = '[{ table: users, match: { id: subject }, action: delete }]';
  writeFileSync(inventory, `version: 1\nsubject: { table: users, key: id }\nscopes: { account: { rules: ${rules} } }`);
  await using provider = await startIdentityProvider({ dir, port: 0, redirectUri: `http://127.0.0.1:${port}/` });
  const env = {
    QUIETUS_OWNER_DATABASE_URL: control.url,
    DATABASE_URL: Object.assign(new URL(control.url), { username: `${control.name}_service` }).href,
    APP_DATABASE_URL: app.url,
    QUIETUS_SECRET: 'a'.repeat(32),
    TEMPORAL_ADDRESS: temporal.address,
    TEMPORAL_NAMESPACE: temporal.namespace,
    QUIETUS_PORT: String(port),
    QUIETUS_URL: `http://127.0.0.1:${port}`,
    QUIETUS_OIDC_ISSUER: provider.issuer,
    QUIETUS_OIDC_AUDIENCE: provider.audience,
    QUIETUS_AAL2_VALUES: 'hwk, mfa',
  };
  async function run(more: object, ...args: string[]) {
    const { code, stdout } = await quietus({ ...env, ...more }, ...args, '--json');
    expect({ code, stdout }).toMatchObject({ code: 0, stdout });
    return JSON.parse(stdout);
  }
  const [first, second] = [
    { QUIETUS_TOKEN: await provider.accessToken('operator') },
    { QUIETUS_TOKEN: await provider.accessToken('reviewer') },
  ];

  expect((await quietus(env, 'serve')).code).toBe(1);
  await run({}, 'migrate', '--inventory', inventory);
  await run({}, 'staff', 'add', 'operator', '--name', 'First', '--as-owner', '--can', 'administer', 'operate', 'hold');
  await using running = new AsyncDisposableStack();
  running.defer(() => deleteSchedules(temporal));
  running.use(serve(env, 'serve'));
  await until('the API', () => isListening(port));
  // The API goes on with the keys that it has unwrapped, and the worker starts with the new secret.
  await run({ QUIETUS_NEW_SECRET: 'b'.repeat(32) }, 'rotate-secret');
  running.use(serve({ ...env, QUIETUS_SECRET: 'b'.repeat(32) }, 'worker'));

  await run(first, 'staff', 'add', 'reviewer', '--name', 'Second', '--can', 'review');
  const { id, checksum } = await run(first, 'inventory', 'propose', inventory);
  await run(second, 'inventory', 'approve', id, '--checksum', checksum);
  const { secret } = await run(first, 'keys', 'add', 'Shop');
  await run(
    first,
    'holds',
    'lift',
    (await run(first, 'holds', 'place', subject, '--kind', 'legal', '--reason', 'A claim')).id,
  );
  expect((await run({ QUIETUS_API_KEY: secret }, 'erase', subject, '--wait')).status).toBe('awaiting_review');
  expect(await app.query('TABLE users')).toEqual([]);
});
