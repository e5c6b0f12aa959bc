import helmet from '@fastify/helmet';
import rateLimit from '@fastify/rate-limit';
import Fastify, { LogController, type FastifyBaseLogger } from 'fastify';
import { serializerCompiler, validatorCompiler, type ZodTypeProvider } from 'fastify-type-provider-zod';
import { actorIn, authenticator, callerIn } from '../auth/authenticate.ts';
import { Refusal } from '../control/refusal.ts';
import { serveAdminApp } from './admin-app.ts';
import type { App, Context } from './context.ts';
import { observe } from './observe.ts';
import { serveReference } from './openapi.ts';
import { sendProblem } from './problems.ts';
import { batchRoutes } from './routes/batches.ts';
import { bulkRoutes } from './routes/bulk.ts';
import { caseActionRoutes } from './routes/case-actions.ts';
import { caseRoutes } from './routes/cases.ts';
import { certificateRoutes, publishKeys } from './routes/certificates.ts';
import { documentRoutes } from './routes/documents.ts';
import { erasureRoutes } from './routes/erasures.ts';
import { handlingRoutes } from './routes/handling.ts';
import { healthRoutes } from './routes/health.ts';
import { holdRoutes } from './routes/holds.ts';
import { inventoryRoutes } from './routes/inventories.ts';
import { ledgerRoutes } from './routes/ledger.ts';
import { signInRoutes } from './routes/sign-in.ts';
import { staffRoutes } from './routes/staff.ts';
import { webhookRoutes } from './routes/webhooks.ts';

const bodyLimitBytes = 256 * 1024;
const authenticatedRoutes = [
  erasureRoutes,
  caseRoutes,
  caseActionRoutes,
  handlingRoutes,
  bulkRoutes,
  holdRoutes,
  inventoryRoutes,
  ledgerRoutes,
  staffRoutes,
  batchRoutes,
  certificateRoutes,
  documentRoutes,
  webhookRoutes,
];

function requireAuthentication(app: App, { control, settings }: Context): void {
  const authenticate = authenticator(control, settings.oidc);
  app.decorateRequest('principal');
  // After the rate limit, which is an onRequest hook, and before the body is read.
  app.addHook('preParsing', async (request, reply) => {
    void reply.header('cache-control', 'no-store');
    request.principal = await authenticate(request.headers);
    const { access } = request.routeOptions.config;
    if (access === 'key_or_staff') callerIn(request.principal);
    else if (access !== 'anyone_signed_in') actorIn(request.principal);
  });
}

export async function buildApp(context: Context, log: FastifyBaseLogger): Promise<App> {
  const { trustedProxies, requestsPerMinute } = context.settings;
  const app = Fastify({
    loggerInstance: log,
    logController: new LogController({ disableRequestLogging: true }),
    bodyLimit: bodyLimitBytes,
    requestTimeout: 30_000,
    trustProxy: trustedProxies ?? false,
    frameworkErrors: sendProblem,
  }).withTypeProvider<ZodTypeProvider>();
  app.setValidatorCompiler(validatorCompiler).setSerializerCompiler(serializerCompiler).setErrorHandler(sendProblem);
  app.addHook('onResponse', observe);
  await app.register(helmet, { contentSecurityPolicy: { directives: { upgradeInsecureRequests: null } } });
  await app.register(rateLimit, { max: requestsPerMinute, timeWindow: '1 minute' });
  app.setNotFoundHandler({ preHandler: app.rateLimit() }, () => {
    throw new Refusal('not_found');
  });

  await serveReference(app);
  healthRoutes(app, context);
  publishKeys(app, context);
  await app.register(serveAdminApp);
  await app.register((open: App) => signInRoutes(open, context));
  await app.register(async (guarded: App) => {
    requireAuthentication(guarded, context);
    for (const addRoutes of authenticatedRoutes) addRoutes(guarded, context);
  });
  return app;
}
