import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { Webhook } from 'standardwebhooks';
import { Quietus, Unreachable, verifyPurge, verifyWebhook, WebhookVerificationError } from '../../src/client/index.ts';
import { packagePath } from '../../src/package-root.ts';
import { openObjectStore } from '../../src/stores/objects/open.ts';
import { purgeAll } from '../support/objects.ts';
import { startReceiver } from '../support/receiver.ts';
import { temporaryFolder } from '../support/run.ts';

const secret = `whsec_${Buffer.alloc(32, 7).toBase64()}`;

/** An application that depends on the built package. */
function application(files: Record<string, string>) {
  const cwd = temporaryFolder();
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(packagePath('.'), join(cwd, 'node_modules/quietus'));
  symlinkSync(packagePath('node_modules/@types'), join(cwd, 'node_modules/@types'));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
  return { cwd, encoding: 'utf8' } as const;
}

test('importing the package loads the client and one library: no Temporal, and no Prisma', () => {
  const app = application({
    'main.mjs': `import { registerHooks } from 'node:module';
      registerHooks({ load: (url, context, next) => (console.log(url), next(url, context)) });
      await import('quietus');`,
  });
  const loaded = execFileSync(process.execPath, ['main.mjs'], app).trim().split('\n');
  const origins = loaded.map((url) => /dist\/src\/client|node_modules\/standardwebhooks/.exec(url)?.[0] ?? url);
  expect(new Set(origins)).toEqual(new Set(['dist/src/client', 'node_modules/standardwebhooks']));
});

test("the manual's code compiles against the declarations, and a number as a key does not", () => {
  const blocks = readFileSync(packagePath('docs/integrating.md'), 'utf8').matchAll(/```ts\n(.*?)```/gs);
  const files = Object.fromEntries(blocks.map(([, code], index) => [`manual-${index}.mts`, code!]));
  files['wrong.mts'] = `import { Quietus } from 'quietus';
    await new Quietus().erase({ id: '', subject: 42, identity: { method: '', reference: '' } });`;
  const options = ['--noEmit', '--strict', '--module', 'nodenext', '--types', 'node', '--pretty', 'false'];
  const { stdout } = spawnSync(
    packagePath('node_modules/.bin/tsc'),
    [...options, ...Object.keys(files)],
    application(files),
  );
  expect(Object.keys(files).length).toBeGreaterThan(2);
  expect(stdout).toMatch(/^wrong\.mts\(2,\d+\): error TS2322: Type 'number' is not assignable to type 'string'\.\n$/);
});

test("an http store's call verifies as a purge, and not when changed, stale, foreign or taken for a webhook", async () => {
  await using receiver = await startReceiver();
  const env = { PAY_URL: receiver.url, PAY_URL_SECRET: secret };
  await purgeAll(openObjectStore('pay', { type: 'http', env: 'PAY_URL' }, env), 'cus_81');
  const call = receiver.calls[0];
  const { body, headers } = call;
  expect(verifyPurge(secret, call).data).toEqual({ store: 'pay', key: 'cus_81' });
  expect(verifyPurge(secret, { body: Buffer.from(body), headers: new Headers(headers as never) }).data.key).toBe(
    'cus_81',
  );

  const signature = new Webhook(secret).sign(String(headers['webhook-id']), new Date(1_000_000), body);
  for (const attempt of [
    () => verifyPurge(secret, { headers, body: body.replace('81', '82') }),
    () =>
      verifyPurge(secret, {
        body,
        headers: { ...headers, 'webhook-timestamp': '1000', 'webhook-signature': signature },
      }),
    () => verifyPurge(secret, { body, headers: {} }),
    () => verifyPurge(`whsec_${Buffer.alloc(32, 8).toBase64()}`, call),
    () => verifyWebhook(secret, call),
  ]) {
    expect(attempt).toThrow(WebhookVerificationError);
  }
  expect(() => verifyPurge('', call)).toThrow(/empty/);
});

test.each([0, 200, 502])(
  'a server that is not Quietus, answering %i, never reads as "not suppressed"',
  async (status) => {
    await using receiver = await startReceiver(status);
    const quietus = new Quietus({ url: receiver.url, apiKey: 'qk_test', timeoutMs: 200 });
    await expect(quietus.isSuppressed('subject', '1')).rejects.toThrow(Unreachable);
  },
);
