import * as openid from 'openid-client';
import type { BrowserSettings, OidcSettings } from '../settings.ts';
import { assuranceOf, type SignIn } from './tokens.ts';

/** What ties the provider's answer to the browser that asked for it. */
export interface FlowChecks {
  readonly pkceCodeVerifier: string;
  readonly expectedState: string;
  readonly expectedNonce: string;
}

const callbackUrl = ({ publicUrl }: BrowserSettings): URL => new URL('/admin/auth/callback', publicUrl);

/** Sign-ins are rare, so each asks afresh, and a provider that was down at start does no harm. */
function discover(
  { issuer }: OidcSettings,
  { clientId, clientSecret }: BrowserSettings,
): Promise<openid.Configuration> {
  const authentication = clientSecret ? openid.ClientSecretBasic(clientSecret) : openid.None();
  // The settings allow http on loopback alone.
  const execute = issuer.startsWith('http:') ? [openid.allowInsecureRequests] : [];
  return openid.discovery(new URL(issuer), clientId, undefined, authentication, { execute, timeout: 5 });
}

/** `afresh` makes the provider ask for credentials again, which is how someone adds a second factor. */
export async function beginFlow(
  oidc: OidcSettings,
  browser: BrowserSettings,
  afresh: boolean,
): Promise<{ url: URL; checks: FlowChecks }> {
  const checks = {
    pkceCodeVerifier: openid.randomPKCECodeVerifier(),
    expectedState: openid.randomState(),
    expectedNonce: openid.randomNonce(),
  };
  const url = openid.buildAuthorizationUrl(await discover(oidc, browser), {
    redirect_uri: callbackUrl(browser).href,
    scope: 'openid',
    state: checks.expectedState,
    nonce: checks.expectedNonce,
    code_challenge: await openid.calculatePKCECodeChallenge(checks.pkceCodeVerifier),
    code_challenge_method: 'S256',
    ...(browser.acrValues && { acr_values: browser.acrValues }),
    ...(afresh && { prompt: 'login' }),
  });
  return { url, checks };
}

/** `search` is the query that the provider sent the browser back with. */
export async function finishFlow(
  oidc: OidcSettings,
  browser: BrowserSettings,
  search: string,
  checks: FlowChecks,
): Promise<SignIn> {
  const answer = Object.assign(callbackUrl(browser), { search });
  const tokens = await openid.authorizationCodeGrant(await discover(oidc, browser), answer, checks);
  // With a nonce to expect, the grant fails unless there is an ID token.
  const claims = tokens.claims()!;
  return { oidcSubject: claims.sub, assurance: assuranceOf(claims, oidc) };
}
