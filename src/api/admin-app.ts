import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import files from '@fastify/static';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Refusal } from '../control/refusal.ts';
import { packagePath } from '../package-root.ts';
import type { App } from './context.ts';

/** The nonce admits the style elements that Mantine adds. No inline script runs, with it or without. */
const policyWith = (nonce: string): string =>
  `default-src 'none'; script-src 'self'; style-src 'self' 'nonce-${nonce}'; img-src 'self' data:; ` +
  "font-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

async function sendPage(request: FastifyRequest, reply: FastifyReply): Promise<FastifyReply> {
  // A program that mistypes a route gets a problem, not a page.
  if (request.routeOptions.url !== '/admin' && !request.headers.accept?.includes('text/html')) {
    throw new Refusal('not_found');
  }
  const page = await readFile(packagePath('dist/admin/index.html'), 'utf8');
  const nonce = randomBytes(16).toString('base64');
  return reply
    .headers({ 'content-security-policy': policyWith(nonce), 'cache-control': 'no-store' })
    .type('text/html; charset=utf-8')
    .send(page.replace('STYLE_NONCE', nonce));
}

/** Serves the built admin UI. Every path under /admin that is not a route is one of its pages. */
export async function serveAdminApp(app: App): Promise<void> {
  await app.register(files, {
    root: packagePath('dist/admin/assets'),
    prefix: '/admin/assets/',
    immutable: true,
    maxAge: '1y',
  });
  app.get('/', { schema: { hide: true } }, (_request, reply) => reply.redirect('/admin'));
  for (const path of ['/admin', '/admin/*']) app.get(path, { schema: { hide: true } }, sendPage);
}
