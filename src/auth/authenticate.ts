import type { IncomingHttpHeaders } from 'node:http';
import type { Actor, Caller } from '../cases/services.ts';
import type { Control } from '../control/control.ts';
import { Refusal } from '../control/refusal.ts';
import type { OidcSettings } from '../settings.ts';
import { findLiveApiKey, isApiKey } from './api-keys.ts';
import { sessionSignIn } from './sessions.ts';
import { findActiveStaff, type Capability, type Staff } from './staff.ts';
import { tokenVerifier, type SignIn } from './tokens.ts';

export type Person = SignIn & { readonly staff: Staff | null };
export type Principal = Person | { readonly apiKey: string };

/** The one place where a request gets its actor and assurance. Nothing is cached, so a revocation holds at once. */
export function authenticator(
  control: Control,
  oidc: OidcSettings,
): (headers: IncomingHttpHeaders) => Promise<Principal> {
  const verifyToken = tokenVerifier(oidc);
  const personOf = async (signIn: SignIn): Promise<Person> => ({
    ...signIn,
    staff: await findActiveStaff(control, oidc.issuer, signIn.oidcSubject),
  });

  return async function authenticate(headers) {
    const { authorization } = headers;
    if (authorization === undefined) return personOf(await sessionSignIn(control, oidc, headers));
    const credential = /^Bearer +(\S+)$/i.exec(authorization)?.[1];
    if (!credential) throw new Refusal('unauthenticated');
    if (!isApiKey(credential)) return personOf(await verifyToken(credential));
    const apiKey = await findLiveApiKey(control, credential);
    if (!apiKey) throw new Refusal('unauthenticated');
    return { apiKey };
  };
}

export function personIn(principal: Principal): Person {
  if ('apiKey' in principal) throw new Refusal('not_permitted');
  return principal;
}

/** An early answer, before any store is read. Each command decides again, in SQL and under locks. */
export function staffIn(principal: Principal, capability?: Capability): Staff {
  const { assurance, staff } = personIn(principal);
  if (assurance !== 'aal2') throw new Refusal('assurance_too_low');
  if (!staff?.capabilities.some((held) => held === (capability ?? held))) throw new Refusal('not_permitted');
  return staff;
}

export function actorIn(principal: Principal, capability?: Capability): Actor {
  return { actor: staffIn(principal, capability).id, assurance: personIn(principal).assurance };
}

export function callerIn(principal: Principal, capability?: Capability): Caller {
  return 'apiKey' in principal ? principal : actorIn(principal, capability);
}
