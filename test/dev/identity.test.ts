import { afterAll, expect, test } from '@jest/globals';
import { createRemoteJWKSet, jwtVerify } from 'jose';
import * as oidc from 'openid-client';
import { startIdentityProvider } from '../../src/dev/identity.ts';
import { temporaryFolder } from '../support/run.ts';

const redirectUri = 'http://127.0.0.1/callback';
const identity = await startIdentityProvider({ dir: temporaryFolder(), port: 0, redirectUri });
afterAll(() => identity[Symbol.asyncDispose]());
const client = await oidc.discovery(new URL(identity.issuer), identity.clientId, identity.clientSecret, undefined, {
  execute: [oidc.allowInsecureRequests],
});

async function claimsOf(token, { issuer, audience } = identity) {
  return (await jwtVerify(token, createRemoteJWKSet(new URL('/jwks', issuer)), { issuer, audience })).payload;
}

const cookies = new Map();
async function visit(url, form?) {
  const response = await fetch(new URL(url, identity.issuer), {
    redirect: 'manual',
    headers: { cookie: [...cookies.values()].join('; ') },
    ...(form && { method: 'POST', body: new URLSearchParams(form) }),
  });
  for (const cookie of response.headers.getSetCookie()) cookies.set(cookie.split('=')[0], cookie.split(';')[0]);
  return { status: response.status, location: response.headers.get('location'), text: await response.text() };
}

async function openSignIn(pkceCodeVerifier = oidc.randomPKCECodeVerifier()) {
  const url = oidc.buildAuthorizationUrl(client, {
    redirect_uri: redirectUri,
    scope: 'openid profile',
    code_challenge: await oidc.calculatePKCECodeChallenge(pkceCodeVerifier),
    code_challenge_method: 'S256',
  });
  return (await visit(url)).location;
}

test.each([
  [{ staff: 'operator', secondFactor: 'on' }, 'Demo operator', { acr: 'aal2', amr: ['pwd', 'otp', 'mfa'] }],
  [{ staff: 'reviewer' }, 'Demo reviewer', { acr: 'aal1', amr: ['pwd'] }],
])('signing in with %j gives tokens that say so, once', async (form, name, assurance) => {
  const pkceCodeVerifier = oidc.randomPKCECodeVerifier();
  const page = await openSignIn(pkceCodeVerifier);
  expect((await visit(page)).text).toContain(name);
  const callback = new URL((await visit((await visit(page, form)).location)).location);

  const tokens = await oidc.authorizationCodeGrant(client, callback, { pkceCodeVerifier });
  expect(await claimsOf(tokens.access_token)).toMatchObject({ sub: form.staff, ...assurance });
  expect(tokens.claims()).toMatchObject({ sub: form.staff, name, ...assurance });
  await expect(oidc.authorizationCodeGrant(client, callback, { pkceCodeVerifier })).rejects.toMatchObject({
    error: 'invalid_grant',
  });
});

test('an unknown staff member is refused', async () => {
  const answer = await visit(await openSignIn(), { staff: 'stranger' });
  expect(answer).toMatchObject({ status: 400, text: expect.stringContaining('no such staff member') });
});

test('an issued token has the chosen assurance and lifetime', async () => {
  const claims = await claimsOf(await identity.accessToken('reviewer', { secondFactor: false, lifetimeSeconds: 90 }));
  expect(claims).toMatchObject({ sub: 'reviewer', acr: 'aal1', exp: claims.iat + 90 });
  await expect(claimsOf(await identity.accessToken('reviewer', { lifetimeSeconds: -60 }))).rejects.toThrow('"exp"');
});

test('a token outlives a restart', async () => {
  const dir = temporaryFolder();
  const first = await startIdentityProvider({ dir, port: 0, redirectUri });
  const token = await first.accessToken('operator');
  await first[Symbol.asyncDispose]();
  await using second = await startIdentityProvider({ dir, port: Number(new URL(first.issuer).port), redirectUri });
  expect(await claimsOf(token, second)).toMatchObject({ sub: 'operator', acr: second.secondFactorAcr });
});
