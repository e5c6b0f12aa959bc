import { hash, randomBytes } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { fastifyCookie } from '@fastify/cookie';
import type { Control } from '../control/control.ts';
import { Refusal } from '../control/refusal.ts';
import type { BrowserSettings, OidcSettings } from '../settings.ts';
import type { SignIn } from './tokens.ts';

const digestOf = (secret: string): Buffer => hash('sha256', secret, 'buffer');

/** `__Host-` keeps a sibling domain from planting the cookie. Cookies ignore ports, so the name holds the port. */
export function cookieName({ publicUrl }: BrowserSettings, purpose: 'session' | 'sign_in'): string {
  const { protocol, port } = new URL(publicUrl);
  return `${protocol === 'https:' ? '__Host-' : ''}quietus_${purpose}${port}`;
}

/**
 * The session's cookie, when the request comes from the admin UI itself. A form cannot set a header, and a script
 * of another origin cannot without a CORS grant, which Quietus never gives.
 */
function sessionSecret(browser: BrowserSettings | undefined, headers: IncomingHttpHeaders): string {
  const { cookie = '', 'sec-fetch-site': site = 'same-origin', 'x-requested-by': sender } = headers;
  const isOwnPage = browser && sender === 'quietus-admin' && site === 'same-origin';
  const secret = isOwnPage && fastifyCookie.parse(cookie)[cookieName(browser, 'session')];
  if (!secret) throw new Refusal('unauthenticated');
  return secret;
}

/** Returns the secret for the cookie. */
export async function beginSession({ call }: Control, { issuer }: OidcSettings, signIn: SignIn): Promise<string> {
  const secret = randomBytes(32).toString('base64url');
  await call('begin_session', { digest: digestOf(secret), issuer, ...signIn });
  return secret;
}

export async function sessionSignIn(
  { models }: Control,
  { issuer, browser }: OidcSettings,
  headers: IncomingHttpHeaders,
): Promise<SignIn> {
  const session = await models.BrowserSession.first({ digest: digestOf(sessionSecret(browser, headers)), issuer });
  if (!session || session.expiresAt <= new Date()) throw new Refusal('unauthenticated');
  return { oidcSubject: session.oidcSubject, assurance: session.assurance === 'aal2' ? 'aal2' : 'aal1' };
}

export function endSession({ call }: Control, browser: BrowserSettings, headers: IncomingHttpHeaders): Promise<void> {
  return call('end_session', { digest: digestOf(sessionSecret(browser, headers)) });
}
