import { expect, test } from '@jest/globals';
import type { Page } from 'playwright-core';
import { useBlog } from '../support/blog.ts';
import {
  button,
  expectAccessible,
  expectText,
  link,
  refocus,
  signInAtProvider,
  useBrowser,
} from '../support/browser.ts';

const blog = useBlog();
const browser = useBrowser(blog);
const ownPage = { 'x-requested-by': 'quietus-admin' };

const sessionOf = async (page: Page) =>
  (await page.context().cookies()).find(({ name }) => name.startsWith('quietus_session'))!;
const cookieOf = async (page: Page) => sessionOf(page).then(({ name, value }) => `${name}=${value}`);
const statusWith = async (headers: Record<string, string>) =>
  (await fetch(`${blog.url}/admin/cases`, { headers })).status;
const redirect = (path: string, headers = {}) => fetch(blog.url + path, { redirect: 'manual', headers });

test('a sign-in without a second factor sees nothing, and one with it comes back to the page that was asked for', async () => {
  const page = await browser.stranger();
  await page.goto(`${blog.url}/admin?view=blocked`);
  await expectAccessible(page);
  await link(page, 'Sign in').click();
  await signInAtProvider(page, 'operator', { secondFactor: false });
  await expectText(page, 'A second factor is needed');
  await expectAccessible(page);
  expect(await statusWith({ ...ownPage, cookie: await cookieOf(page) })).toBe(403);

  await link(page, 'Sign in with a second factor').click();
  await signInAtProvider(page, 'operator');
  await expectText(page, 'No case is blocked');

  const cookie = await cookieOf(page);
  await button(page, 'Sign out').click();
  await expectText(page, 'Sign in to Quietus');
  expect(await statusWith({ ...ownPage, cookie })).toBe(401);
});

test("the session's cookie counts only from the admin UI itself, and only until it expires", async () => {
  const page = await browser.open('reviewer', '/');
  const cookie = await cookieOf(page);
  expect(await sessionOf(page)).toMatchObject({ httpOnly: true, sameSite: 'Strict' });
  expect(await statusWith({ ...ownPage, cookie })).toBe(200);
  expect(await statusWith({ cookie })).toBe(401);
  for (const site of ['cross-site', 'same-site']) {
    expect(await statusWith({ ...ownPage, cookie, 'sec-fetch-site': site })).toBe(401);
  }
  expect((await fetch(`${blog.url}/admin/auth/sign-out`, { method: 'POST', headers: { cookie } })).status).toBe(401);

  await blog.control.query('UPDATE control.browser_session SET expires_at = now()');
  await refocus(page);
  await expectText(page, 'Your session has ended');
});

test('a sign-in uses PKCE, and its answer is refused in a browser that did not ask for it', async () => {
  const begun = await redirect('/admin/auth/sign-in');
  const asked = new URL(begun.headers.get('location')!).searchParams;
  expect(Object.fromEntries(asked)).toMatchObject({ response_type: 'code', code_challenge_method: 'S256' });

  const page = await browser.stranger();
  await page.goto(begun.headers.get('location')!);
  await signInAtProvider(page, 'operator');
  await expectText(page, 'The sign-in did not finish');
  expect(await sessionOf(page)).toBeUndefined();

  const cookie = begun.headers.getSetCookie()[0].split(';')[0];
  const otherState = await redirect('/admin/auth/callback?code=1&state=another', { cookie });
  expect(otherState.headers.get('location')).toBe('/admin?signIn=refused');
});

test('a sign-in never ends outside the admin UI', async () => {
  const page = await browser.stranger();
  await page.goto(`${blog.url}/admin/auth/sign-in?returnTo=${encodeURIComponent(`${blog.identity.issuer}/admin`)}`);
  await signInAtProvider(page, 'operator');
  await button(page, 'Sign out').waitFor();
  expect(page.url()).toBe(`${blog.url}/admin`);
});

test('a page allows no inline script and no frame, and a mistyped route is not a page', async () => {
  const { headers } = await fetch(`${blog.url}/`);
  const policy = headers.get('content-security-policy');
  expect(policy).toMatch(/^default-src 'none'; script-src 'self';.*frame-ancestors 'none'/);
  expect(policy).not.toContain('unsafe');
  expect((await blog.call('operator', '/admin/casse')).body.code).toBe('not_found');
});

test('without a client for the admin UI, the sign-in says so', async () => {
  await blog.api.start({ QUIETUS_OIDC_CLIENT_ID: '' });
  expect((await redirect('/admin/auth/sign-in')).headers.get('location')).toBe('/admin?signIn=not_configured');
});
