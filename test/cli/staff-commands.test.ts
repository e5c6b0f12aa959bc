import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { describe, expect, test } from '@jest/globals';
import { useBlog } from '../support/blog.ts';
import { expectText, signInAtProvider, useBrowser } from '../support/browser.ts';
import { commandEnv, main, quietus } from '../support/cli.ts';

const blog = useBlog();
const browser = useBrowser(blog);
const run = (...args: string[]) => quietus(blog.env, ...args);

async function beginLogin() {
  const env = { ...commandEnv, QUIETUS_URL: blog.url };
  const child = spawn(process.execPath, [main, 'login', '--port', '0'], { env, timeout: 60_000 });
  const [exit, stdout] = [once(child, 'exit'), text(child.stdout)];
  const lines = createInterface(child.stderr)[Symbol.asyncIterator]();
  await lines.next();
  const url = new URL((await lines.next()).value);
  const ended = async () => ({ said: await Array.fromAsync(lines), stdout: await stdout, code: (await exit)[0] });
  return { url, callback: url.searchParams.get('redirect_uri'), ended };
}

async function signIn({ url, ended }, staff, options?) {
  const page = await browser.stranger();
  await page.goto(url.href);
  await signInAtProvider(page, staff, options);
  await expectText(page, 'Go back to your terminal');
  return ended();
}

describe('login', () => {
  test("prints the token alone, and is not ended by another page's call", async () => {
    const login = await beginLogin();
    expect((await fetch(`${login.callback}?code=forged&state=guessed`)).status).toBe(404);
    const { code, said, stdout } = await signIn(login, 'administrator');
    expect([code, said]).toEqual([0, ['Signed in as Demo administrator.']]);
    const listed = await quietus({ QUIETUS_URL: blog.url, QUIETUS_TOKEN: stdout }, 'staff', 'list');
    expect(listed).toMatchObject({ code: 0, stdout: expect.stringContaining('Demo reviewer') });
  });

  test('prints no token without a second factor', async () => {
    expect(await signIn(await beginLogin(), 'operator', { secondFactor: false })).toEqual({
      code: 1,
      stdout: '',
      said: [expect.stringContaining('no second factor. (assurance_too_low)'), expect.any(String)],
    });
  });

  test("passes on the provider's refusal", async () => {
    const { url, callback, ended } = await beginLogin();
    await fetch(`${callback}?error=access_denied&state=${url.searchParams.get('state')}`);
    expect(await ended()).toEqual({ code: 1, stdout: '', said: ['The identity provider refused: access_denied'] });
  });

  test('names a port that is taken, and a deployment that has no client for it', async () => {
    expect((await run('login', '--port', new URL(blog.url).port)).stderr).toContain('Cannot listen on port');
    await blog.api.start({ QUIETUS_OIDC_CLI_CLIENT_ID: '' });
    expect(await run('login')).toMatchObject({ code: 1, stderr: expect.stringContaining('login_not_configured') });
    await blog.api.start();
  });
});

test('a short ID names a case only when one case has it', async () => {
  const ids = ['0a1b2c3d-0001-7000-8000-000000000000', '0a1b2c3d-0002-7000-8000-000000000000'];
  const keyLikeAnId = '12345678';
  await blog.app.query(`SELECT setval('users_id_seq', ${keyLikeAnId}, false)`);
  for (const id of ids) {
    const { key } = await blog.addUser();
    await run('erase', key, '--id', id, '--not-before', '2099-01-01T00:00:00Z');
  }
  expect(await run('cases', 'cancel', '0a1b2c3d')).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(`several cases.*\n${ids[0]}\n${ids[1]}`),
  });
  expect((await run('cases', 'cancel', keyLikeAnId)).stderr).toContain("No case's ID begins with");
  expect((await run('replay', '--confirm', '0a1b2c3d')).stderr).toContain('several cases');
  expect(JSON.parse((await run('cases', 'show', '0a1b2c3', '--json')).stdout).code).toBe('case_not_found');
  expect((await run('cases', 'cancel', '0A1B2C3D-0002')).stdout).toBe(`Case ${ids[1]} is cancelled.\n`);
  expect(JSON.parse((await run('cases', 'show', '0a1b2c3d-0001', '--json')).stdout).status).toBe('scheduled');
});

test.each([
  ['', 'QUIETUS_TOKEN is empty'],
  ['{\n  "token": "x"\n}', 'QUIETUS_TOKEN must be one word'],
])('the token %j is refused, and no demo token takes its place', async (QUIETUS_TOKEN, cause) => {
  const answer = await quietus({ ...blog.env, QUIETUS_TOKEN }, 'cases');
  expect(answer).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
});
