import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { errors, Provider } from 'oidc-provider';
import type { Adapter, AdapterPayload, Configuration, ResourceServer } from 'oidc-provider';
import { z } from 'zod';
import { demoStaff, type DemoStaffId } from './demo-staff.ts';
import { keptFile } from './kept-file.ts';
import { claimPort, loopback } from './ports.ts';
import { failurePage, signInPage } from './sign-in-page.ts';

const audience = 'urn:quietus:api';
const clientId = 'quietus-admin';
const commandLineClientId = 'quietus-cli';
const secondFactorAcr = 'aal2';
const hourSeconds = 3600;
const api: ResourceServer = { audience, scope: '', accessTokenFormat: 'jwt' };

export interface IdentityOptions {
  readonly dir: string;
  readonly port: number;
  /** Where the admin UI takes the authorization code. */
  readonly redirectUri: string;
}

export interface TokenOptions {
  readonly secondFactor?: boolean;
  readonly lifetimeSeconds?: number;
}

export interface DevIdentity extends AsyncDisposable {
  readonly issuer: string;
  readonly audience: string;
  readonly clientId: string;
  readonly clientSecret: string;
  readonly commandLineClientId: string;
  /** The `acr` of a sign-in with a second factor, whose `amr` also holds `mfa`. */
  readonly secondFactorAcr: string;
  /** An access token like the one that signing in gives. By default it has a second factor, and lasts an hour. */
  accessToken(staff: DemoStaffId, options?: TokenOptions): Promise<string>;
}

const keysFormat = z.object({ signingKey: z.looseObject({}), cookieKey: z.string(), clientSecret: z.string() });
type Keys = z.infer<typeof keysFormat>;

/** An OpenID provider on loopback that signs in the demo staff. Its keys are kept under `dir`. */
export async function startIdentityProvider({ dir, port: wanted, redirectUri }: IdentityOptions): Promise<DevIdentity> {
  const port = await claimPort(wanted, 'the demo identity provider');
  await mkdir(dir, { recursive: true, mode: 0o700 });
  const keys = keysFormat.parse(JSON.parse(await keptFile(join(dir, 'keys.json'), () => JSON.stringify(newKeys()))));

  const issuer = `http://${loopback}:${port}`;
  const provider = new Provider(issuer, configuration(keys, redirectUri));
  serveSignIn(provider);
  const server = provider.listen(port, loopback);
  await once(server, 'listening');

  return {
    issuer,
    audience,
    clientId,
    clientSecret: keys.clientSecret,
    commandLineClientId,
    secondFactorAcr,
    accessToken: (staff, options = {}) => issueAccessToken(provider, staff, options),
    async [Symbol.asyncDispose]() {
      server.closeAllConnections();
      await server[Symbol.asyncDispose]();
    },
  };
}

function newKeys(): Keys {
  return {
    signingKey: { ...generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'jwk' }) },
    cookieKey: randomBytes(32).toString('hex'),
    clientSecret: randomBytes(32).toString('hex'),
  };
}

function assurance(secondFactor: boolean): { acr: string; amr: string[] } {
  return secondFactor ? { acr: secondFactorAcr, amr: ['pwd', 'otp', 'mfa'] } : { acr: 'aal1', amr: ['pwd'] };
}

function configuration(keys: Keys, redirectUri: string): Configuration {
  return {
    adapter: recordsOf,
    clients: [
      { client_id: clientId, client_secret: keys.clientSecret, redirect_uris: [redirectUri] },
      {
        client_id: commandLineClientId,
        // A native client's loopback address may have any port.
        application_type: 'native',
        token_endpoint_auth_method: 'none',
        redirect_uris: [`http://${loopback}/callback`],
      },
    ],
    jwks: { keys: [keys.signingKey] },
    cookies: { keys: [keys.cookieKey] },
    pkce: { required: () => true },
    acrValues: ['aal1', secondFactorAcr],
    claims: { openid: ['sub', 'acr', 'amr'], profile: ['name'] },
    features: {
      devInteractions: { enabled: false },
      rpInitiatedLogout: { enabled: false },
      userinfo: { enabled: false },
      resourceIndicators: { defaultResource: () => audience, getResourceServerInfo: () => api },
    },
    ttl: { AccessToken: hourSeconds, IdToken: hourSeconds, Grant: hourSeconds, Interaction: 600, Session: 600 },
    expiresWithSession: () => false,
    clientBasedCORS: () => false,
    findAccount(_context, sub) {
      const member = demoStaff.find(({ id }) => id === sub);
      return member && { accountId: sub, claims: () => ({ sub, name: member.name }) };
    },
    extraTokenClaims(context, token) {
      if (token.extra) return token.extra;
      const code = context.oidc.entities.AuthorizationCode;
      return { acr: code?.acr, amr: code?.amr };
    },
    renderError(context, { error, error_description: description }) {
      context.type = 'html';
      context.body = failurePage(description ?? error);
    },
  };
}

function serveSignIn(provider: Provider): void {
  provider.use(async (context, next) => {
    if (!context.path.startsWith('/interaction/')) return next();
    context.type = 'html';
    try {
      const { params } = await provider.interactionDetails(context.req, context.res);
      context.body = signInPage;
      if (context.method !== 'POST') return undefined;

      if (!(context.request.length <= 1024)) throw new errors.InvalidRequest('The form is too large.');
      const form = new URLSearchParams(await text(context.req));
      const accountId = demoStaff.find(({ id }) => id === form.get('staff'))?.id;
      if (!accountId) throw new errors.InvalidRequest('There is no such staff member.');

      const grant = new provider.Grant({ accountId, clientId: String(params['client_id']) });
      grant.addOIDCScope(String(params['scope']));
      const login = { accountId, ...assurance(form.has('secondFactor')) };
      const result = { login, consent: { grantId: await grant.save() } };
      context.status = 303;
      context.redirect(await provider.interactionResult(context.req, context.res, result));
    } catch (error) {
      if (!(error instanceof errors.OIDCProviderError)) throw error;
      context.status = error.status;
      context.body = failurePage(error.error_description ?? error.error);
    }
    return undefined;
  });
}

async function issueAccessToken(provider: Provider, accountId: DemoStaffId, options: TokenOptions): Promise<string> {
  const { secondFactor = true, lifetimeSeconds = hourSeconds } = options;
  const client = await provider.Client.find(clientId);
  if (!client) throw new Error('The demo identity provider has lost its client.');
  const token = new provider.AccessToken({
    accountId,
    client,
    grantId: await new provider.Grant({ accountId, clientId }).save(),
    gty: 'authorization_code',
    scope: '',
    resourceServer: new provider.ResourceServer(audience, api),
    expiresIn: lifetimeSeconds,
    extra: assurance(secondFactor),
  });
  return token.save();
}

/** The provider's short-lived records. Sessions are not kept, so each sign-in can pick another staff member. */
function recordsOf(model: string): Adapter {
  const records = new Map<string, AdapterPayload>();
  return {
    async upsert(id, payload, expiresInSeconds = hourSeconds) {
      if (model === 'Session') return;
      records.set(id, payload);
      setTimeout(() => records.delete(id), expiresInSeconds * 1000).unref();
    },
    find: async (id) => records.get(id),
    findByUid: async () => undefined,
    findByUserCode: async () => undefined,
    async consume(id) {
      const record = records.get(id);
      if (record) record.consumed = Math.floor(Date.now() / 1000);
    },
    async destroy(id) {
      records.delete(id);
    },
    async revokeByGrantId(grantId) {
      for (const [id, record] of records) if (record.grantId === grantId) records.delete(id);
    },
  };
}
