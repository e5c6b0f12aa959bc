import * as openid from 'openid-client';

/** The admin UI or the command line, as the identity provider knows it. */
export interface OidcClient {
  readonly issuer: string;
  readonly clientId: string;
  readonly clientSecret?: string;
  readonly redirectUri: string;
  readonly acrValues?: string;
}

/** What ties the provider's answer to the browser that asked for it. */
export interface FlowChecks {
  readonly pkceCodeVerifier: string;
  readonly expectedState: string;
  readonly expectedNonce: string;
}

/** Sign-ins are rare, so each asks afresh, and a provider that was down at start does no harm. */
function discover({ issuer, clientId, clientSecret }: OidcClient): Promise<openid.Configuration> {
  const authentication = clientSecret ? openid.ClientSecretBasic(clientSecret) : openid.None();
  // The settings allow http on loopback alone.
  const execute = issuer.startsWith('http:') ? [openid.allowInsecureRequests] : [];
  return openid.discovery(new URL(issuer), clientId, undefined, authentication, { execute, timeout: 5 });
}

/** `prompt: 'login'` makes the provider ask for credentials again, which is how someone adds a second factor. */
export async function beginFlow(
  client: OidcClient,
  parameters: { prompt?: 'login'; scope?: string; audience?: string },
): Promise<{ url: URL; checks: FlowChecks }> {
  const checks = {
    pkceCodeVerifier: openid.randomPKCECodeVerifier(),
    expectedState: openid.randomState(),
    expectedNonce: openid.randomNonce(),
  };
  const url = openid.buildAuthorizationUrl(await discover(client), {
    redirect_uri: client.redirectUri,
    scope: 'openid',
    state: checks.expectedState,
    nonce: checks.expectedNonce,
    code_challenge: await openid.calculatePKCECodeChallenge(checks.pkceCodeVerifier),
    code_challenge_method: 'S256',
    ...(client.acrValues && { acr_values: client.acrValues }),
    ...parameters,
  });
  return { url, checks };
}

/** `search` is the query that the provider sent the browser back with. */
export async function finishFlow(
  client: OidcClient,
  search: string,
  checks: FlowChecks,
): Promise<{ claims: openid.IDToken; accessToken: string }> {
  const answer = Object.assign(new URL(client.redirectUri), { search });
  const tokens = await openid.authorizationCodeGrant(await discover(client), answer, checks);
  // With a nonce to expect, the grant fails unless there is an ID token.
  return { claims: tokens.claims()!, accessToken: tokens.access_token };
}
