import { createRemoteJWKSet, errors, jwtVerify, type JWTPayload, type JWTVerifyGetKey } from 'jose';
import { z } from 'zod';
import type { Actor } from '../cases/services.ts';
import { Refusal } from '../control/refusal.ts';
import type { OidcSettings } from '../settings.ts';

/** Who the identity provider says that someone is, and how strongly. */
export interface SignIn {
  readonly oidcSubject: string;
  readonly assurance: Actor['assurance'];
}

export function assuranceOf({ aal, acr, amr }: JWTPayload, { aal2Values }: OidcSettings): SignIn['assurance'] {
  const claimed = [aal, acr, amr].flat().filter((value) => typeof value === 'string' || typeof value === 'number');
  return claimed.some((value) => aal2Values.includes(String(value))) ? 'aal2' : 'aal1';
}

export async function discoverKeys(issuer: string): Promise<ReturnType<typeof createRemoteJWKSet>> {
  const url = `${issuer.replace(/\/$/, '')}/.well-known/openid-configuration`;
  const response = await fetch(url, { signal: AbortSignal.timeout(5000) });
  const metadata = z.object({ issuer: z.literal(issuer), jwks_uri: z.url() }).parse(await response.json());
  return createRemoteJWKSet(new URL(metadata.jwks_uri));
}

function isProviderFault(error: unknown): boolean {
  const isTokenFault = error instanceof errors.JOSEError && error.code !== errors.JOSEError.code;
  return !isTokenFault || error instanceof errors.JWKSTimeout || error instanceof errors.JWKSInvalid;
}

/** Verifies access tokens. The provider is first asked for its keys when a token comes, so that it may be down at start. */
export function tokenVerifier(oidc: OidcSettings): (token: string) => Promise<SignIn> {
  const { issuer, audience } = oidc;
  let keys: JWTVerifyGetKey | undefined;
  const findKey: JWTVerifyGetKey = async (...args) => (keys ??= await discoverKeys(issuer))(...args);
  return async (token) => {
    const { payload } = await jwtVerify(token, findKey, { issuer, audience, requiredClaims: ['sub', 'exp'] }).catch(
      (error: unknown) => {
        throw new Refusal(isProviderFault(error) ? 'identity_provider_unavailable' : 'unauthenticated');
      },
    );
    return { oidcSubject: String(payload.sub), assurance: assuranceOf(payload, oidc) };
  };
}
