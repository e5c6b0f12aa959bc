import { execFileSync } from 'node:child_process';
import { copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { parse } from 'yaml';
import { startIdentityProvider } from '../../src/dev/identity.ts';
import { freePort } from '../../src/dev/ports.ts';
import { packagePath } from '../../src/package-root.ts';
import { openTransaction } from '../support/blog.ts';
import { openTerminal, pageOf } from '../support/manual.ts';
import { createDatabase, query, superuserUrl } from '../support/postgres.ts';
import { temporaryFolder } from '../support/run.ts';
import { until } from '../support/stack.ts';
import { createNamespace, deleteSchedules } from '../support/temporal.ts';

const [beforeGrants, afterGrants] = pageOf('docs/deploying.md').split('Run the statements that it printed');
const parts = new AsyncDisposableStack();
let shop: Awaited<ReturnType<typeof createDatabase>>;
let terminal: ReturnType<typeof openTerminal>;

beforeAll(async () => {
  const [cwd, media, temporal, port] = [
    temporaryFolder(),
    temporaryFolder(),
    await createNamespace(),
    await freePort(),
  ];
  const [origin, mediaUrl] = [`http://127.0.0.1:${port}`, pathToFileURL(media).href];
  shop = await createDatabase();
  const env = { APP_DATABASE_URL: shop.url, MEDIA_URL: mediaUrl };
  execFileSync(process.execPath, [packagePath('examples/shop/load.ts')], { env });
  copyFileSync(packagePath('examples/shop/inventory.yaml'), join(cwd, 'inventory.yaml'));
  copyFileSync(packagePath('examples/community/tasks.yaml'), join(cwd, 'tasks.yaml'));
  const redirectUri = `${origin}/admin/auth/callback`;
  const provider = parts.use(await startIdentityProvider({ dir: cwd, port: 0, redirectUri }));
  const secrets = ['owner-password', 'store-password', 'service-password', 'secret'];
  const values = {
    ...Object.fromEntries(secrets.map((name) => [name, crypto.randomUUID()])),
    postgres: new URL(shop.url).host,
    application: shop.name,
    'media-url': mediaUrl,
    port: `${port}`,
    origin,
    temporal: temporal.address,
    namespace: temporal.namespace,
    issuer: provider.issuer,
    audience: provider.audience,
    client: provider.clientId,
    'client-secret': provider.clientSecret,
    'command-line-client': provider.commandLineClientId,
    'first-monitor-port': `${await freePort()}`,
    'second-monitor-port': `${await freePort()}`,
    'operator-sub': 'operator',
    'operator-token': await provider.accessToken('operator'),
    'reviewer-sub': 'reviewer',
    'reviewer-token': await provider.accessToken('reviewer'),
  };
  const blocks = {
    dotenv: (text) => writeFileSync(join(cwd, 'quietus.env'), text),
    async sql(text) {
      for (const statement of text.trim().split('\n')) await query(superuserUrl(), statement);
    },
  };
  parts.defer(() => deleteSchedules(temporal));
  terminal = parts.use(openTerminal({ cwd, values, blocks, program: packagePath('dist/src/cli/main.js') }));
});
afterAll(() => parts.disposeAsync());

const monitor = (path: string) => fetch(`http://127.0.0.1:${terminal.values['second-monitor-port']}${path}`);

test('the deployment page, followed to the letter, completes a case with only the grants that check printed', async () => {
  const printed = await terminal.follow(beforeGrants);
  await query(shop.superuserUrl, printed.match(/^ *(GRANT|CREATE SCHEMA) .*/gm).join('\n'));
  await terminal.follow(afterGrants);
  expect(await shop.query('select distinct customer_id from sessions order by 1')).not.toContainEqual({
    customer_id: '2',
  });
  const logs = terminal.servers.flatMap(({ output }) =>
    output
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  );
  const aboutCase = logs.filter(({ caseId }) => caseId === terminal.values.case);
  expect(aboutCase.map(({ msg }) => msg)).toEqual(expect.arrayContaining(['Answered', 'Ran a step']));
});

test('doctor names each part that is at fault, and what to do', async () => {
  const faults = [
    'TEMPORAL_NAMESPACE=nowhere',
    `QUIETUS_OIDC_ISSUER=${terminal.values.issuer}/`,
    `MEDIA_URL=${terminal.values['media-url']}/gone`,
  ];
  const output = await terminal.run(`${faults.join(' ')} quietus doctor`);
  expect(output.match(/^FIX +[\w ]+/gm)).toEqual([
    'FIX  Temporal',
    'FIX  Identity provider',
    'FIX  Staff',
    'FIX  Stores',
  ]);
  for (const remedy of ['TEMPORAL_NAMESPACE', 'QUIETUS_OIDC_ISSUER', 'MEDIA_URL']) expect(output).toContain(remedy);
  const asOwner = `DATABASE_URL=postgres://quietus_owner:${terminal.values['owner-password']}@${terminal.values.postgres}/quietus`;
  expect(await terminal.run(`${asOwner} quietus doctor`)).toMatch(/^FIX +Control database: .*service role/m);
});

test('a worker that is stopped in the middle of a batch exits cleanly, and the other finishes with exact counts', async () => {
  await shop.query(`insert into sessions select md5(n::text), 3 from generate_series(1, 9000) n`);
  const [{ rows }] = await shop.query('select count(*)::int as rows from sessions where customer_id = 3');
  await shop.query(`create function gate() returns trigger language plpgsql set lock_timeout = 0 as $$
      begin perform pg_advisory_xact_lock_shared(7); return null; end $$;
    create trigger gate after delete on sessions execute function gate()`);
  const [, first, second] = terminal.servers;
  expect(await second.stop()).toEqual([0, null]);

  await using gate = await openTransaction(shop.url, 'select pg_advisory_xact_lock(7)');
  const erasing = terminal.run(`QUIETUS_API_KEY=${terminal.values['api-key']} quietus erase 3 --wait --json`);
  await gate.untilWaitedFor();
  const stopped = first.stop();
  await until('the worker to begin its stop', async () => first.output.includes('The worker is stopping'));
  await gate.commit();
  expect(await stopped).toEqual([0, null]);
  expect(await shop.query('select from sessions where customer_id = 3 limit 1')).toHaveLength(1);

  await terminal.run(`QUIETUS_MONITOR_PORT=${terminal.values['second-monitor-port']} quietus worker`);
  const { scopes } = JSON.parse(await erasing);
  expect(scopes.flatMap(({ rules }) => rules).find(({ table }) => table === 'sessions').rows).toBe(rows);
});

test('a worker reports its health, and every metric that the manual and the alerts name', async () => {
  expect([(await monitor('/healthz')).status, (await monitor('/readyz')).status]).toEqual([200, 200]);
  const metrics = await (await monitor('/metrics')).text();
  expect(metrics).toContain('quietus_open_cases{status="awaiting_review",time_left="later"} 1\n');
  expect(metrics).toContain('quietus_store_needs_replay{store="app"} 0\n');
  const exported = new Set(metrics.match(/(?<=^# TYPE )quietus_\w+/gm));
  expect(new Set(pageOf('docs/operating.md').match(/quietus_\w+/g))).toEqual(exported);
  const { rules } = parse(pageOf('examples/alerts.yaml')).groups[0];
  expect(new Set(rules.flatMap(({ expr }) => expr.match(/quietus_\w+/g))).difference(exported)).toEqual(new Set());

  await query(shop.superuserUrl, 'drop schema quietus cascade; create schema quietus authorization quietus_store');
  expect(await (await monitor('/metrics')).text()).toContain('quietus_store_needs_replay{store="app"} 1\n');
});

test('after a rotation the running processes carry on, and only the new secret starts one', async () => {
  const { postgres, 'owner-password': password } = terminal.values;
  const owner = `QUIETUS_OWNER_DATABASE_URL=postgres://quietus_owner:${password}@${postgres}/quietus`;
  const next = 'b'.repeat(32);
  await terminal.run(`${owner} QUIETUS_NEW_SECRET=${next} quietus rotate-secret`);
  expect(await terminal.run(`quietus cases show ${terminal.values.case}`)).toContain('completed');
  expect(await terminal.run('quietus doctor')).toMatch(/^FIX +Control database: QUIETUS_SECRET does not open/m);
  expect(await terminal.run(`QUIETUS_SECRET=${next} quietus doctor`)).toMatch(/^ok +Control database/m);
});
