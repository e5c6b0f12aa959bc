import cookie from '@fastify/cookie';
import { z } from 'zod';
import { beginFlow, finishFlow, type FlowChecks } from '../../auth/code-flow.ts';
import { beginSession, cookieName, endSession } from '../../auth/sessions.ts';
import { assuranceOf } from '../../auth/tokens.ts';
import { Refusal } from '../../control/refusal.ts';
import type { BrowserSettings, OidcSettings } from '../../settings.ts';
import type { App, Context } from '../context.ts';
import type { CommandLineClient } from '../schemas/staff.ts';

const flowLifetimeSeconds = 600;
const failedPage = (cause: 'not_configured' | 'provider_unavailable' | 'refused'): string => `/admin?signIn=${cause}`;

const signInQuery = z.object({
  // Only a page of the app, so that the link cannot send anyone elsewhere.
  returnTo: z
    .string()
    .max(1500)
    .regex(/^\/admin([/?][!-~]*)?$/)
    .catch('/admin'),
  afresh: z.stringbool().catch(false),
});

/** Kept by the browser, encrypted, while it is at the provider. */
interface Flow {
  readonly checks: FlowChecks;
  readonly returnTo: string;
}

function flowRoutes(app: App, { control, settings: { oidc } }: Context, browser: BrowserSettings): void {
  const [flowCookie, sessionCookie] = [cookieName(browser, 'sign_in'), cookieName(browser, 'session')];
  const attributes = { path: '/', httpOnly: true, secure: browser.publicUrl.startsWith('https:') };
  const { issuer, acrValues } = oidc;
  const client = { ...browser, issuer, acrValues, redirectUri: `${browser.publicUrl}/admin/auth/callback` };

  app.get('/admin/auth/sign-in', { schema: { hide: true, querystring: signInQuery } }, async (request, reply) => {
    try {
      const { url, checks } = await beginFlow(client, request.query.afresh ? { prompt: 'login' } : {});
      const flow = control.keys.seal({ checks, returnTo: request.query.returnTo } satisfies Flow).toString('base64url');
      // Lax, since the browser comes back from the provider's site.
      void reply.setCookie(flowCookie, flow, { ...attributes, sameSite: 'lax', maxAge: flowLifetimeSeconds });
      return reply.redirect(url.href);
    } catch (error) {
      request.log.warn({ err: error }, 'The identity provider did not describe itself');
      return reply.redirect(failedPage('provider_unavailable'));
    }
  });

  app.get('/admin/auth/callback', { schema: { hide: true } }, async (request, reply) => {
    void reply.clearCookie(flowCookie, attributes);
    try {
      const { checks, returnTo } = control.keys.open<Flow>(Buffer.from(request.cookies[flowCookie] ?? '', 'base64url'));
      const { claims } = await finishFlow(client, new URL(request.url, browser.publicUrl).search, checks);
      const signIn = { oidcSubject: claims.sub, assurance: assuranceOf(claims, oidc) };
      const secret = await beginSession(control, oidc, signIn);
      return reply.setCookie(sessionCookie, secret, { ...attributes, sameSite: 'strict' }).redirect(returnTo);
    } catch (error) {
      request.log.warn({ err: error }, 'A sign-in failed');
      return reply.redirect(failedPage('refused'));
    }
  });

  app.post('/admin/auth/sign-out', { schema: { hide: true } }, async ({ headers }, reply) => {
    await endSession(control, browser, headers);
    return reply.clearCookie(sessionCookie, attributes).send({});
  });
}

function commandLineClient({ issuer, audience, acrValues, commandLine }: OidcSettings): CommandLineClient {
  if (!commandLine) throw new Refusal('login_not_configured');
  return { issuer, audience, acrValues, ...commandLine };
}

/** Sign-in is by authorization code with PKCE. The admin UI's ends in a session, and the command line runs its own. */
export async function signInRoutes(app: App, context: Context): Promise<void> {
  const { browser } = context.settings.oidc;
  await app.register(cookie);
  app.addHook('onRequest', async (_request, reply) => void reply.header('cache-control', 'no-store'));
  app.get('/admin/auth/command-line', { schema: { hide: true } }, () => commandLineClient(context.settings.oidc));
  if (browser) flowRoutes(app, context, browser);
  else
    app.get('/admin/auth/sign-in', { schema: { hide: true } }, (_, reply) =>
      reply.redirect(failedPage('not_configured')),
    );
}
