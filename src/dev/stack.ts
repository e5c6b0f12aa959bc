import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { startApi } from '../api/server.ts';
import { migrate } from '../control/migrate.ts';
import type { Inventory } from '../inventory/format.ts';
import type { Logger } from '../log.ts';
import { apiSettings } from '../settings.ts';
import { startWorker } from '../temporal/worker.ts';
import { bootstrap } from './bootstrap.ts';
import { startIdentityProvider, type DevIdentity } from './identity.ts';
import { keptFile } from './kept-file.ts';
import { claimPort, loopback } from './ports.ts';

const tokenLifetime = { lifetimeSeconds: 30 * 24 * 3600 };

/** The servers that a stack runs on: its own, or those that tests share. */
export interface Servers {
  readonly ownerUrl: string;
  readonly databaseUrl: string;
  readonly temporal: { readonly address: string; readonly namespace: string; readonly uiUrl?: string };
}

export interface StackOptions {
  readonly dir: string;
  readonly servers: Servers;
  readonly ports: { readonly api: number; readonly identity: number };
  readonly inventory: Inventory;
  readonly storeEnv: NodeJS.ProcessEnv;
  readonly log: Logger;
}

/** A part that can be stopped, and started again with some variables changed. */
export interface Part {
  start(changes?: Record<string, string>): Promise<void>;
  stop(): Promise<void>;
}

export interface PreparedStack extends AsyncDisposable {
  readonly url: string;
  /** The settings of its parts, and the credentials that the other commands read. */
  readonly env: Record<string, string>;
  readonly identity: DevIdentity;
}

export interface Stack extends PreparedStack {
  readonly api: Part;
  readonly worker: Part;
}

function restartable(start: (changes: Record<string, string>) => Promise<AsyncDisposable>): Part & AsyncDisposable {
  let running: AsyncDisposable | undefined;
  const stop = async (): Promise<void> => {
    const stopping = running;
    running = undefined;
    await stopping?.[Symbol.asyncDispose]();
  };
  return {
    async start(changes = {}) {
      await stop();
      running = await start(changes);
    },
    stop,
    [Symbol.asyncDispose]: stop,
  };
}

async function settingsEnv(
  { dir, servers }: Pick<StackOptions, 'dir' | 'servers'>,
  port: number,
  identity: DevIdentity,
): Promise<Record<string, string>> {
  return {
    DATABASE_URL: servers.databaseUrl,
    TEMPORAL_ADDRESS: servers.temporal.address,
    TEMPORAL_NAMESPACE: servers.temporal.namespace,
    TEMPORAL_UI_URL: servers.temporal.uiUrl ?? '',
    QUIETUS_SECRET: await keptFile(join(dir, 'secret'), () => randomBytes(32).toString('hex')),
    QUIETUS_PORT: String(port),
    // Every client is on loopback, and so shares one allowance.
    QUIETUS_REQUESTS_PER_MINUTE: '600000',
    QUIETUS_OIDC_ISSUER: identity.issuer,
    QUIETUS_OIDC_AUDIENCE: identity.audience,
    QUIETUS_OIDC_CLIENT_ID: identity.clientId,
    QUIETUS_OIDC_CLIENT_SECRET: identity.clientSecret,
    QUIETUS_OIDC_CLI_CLIENT_ID: identity.commandLineClientId,
    QUIETUS_PUBLIC_URL: `http://${loopback}:${port}`,
    QUIETUS_AAL2_VALUES: identity.secondFactorAcr,
  };
}

/** Starts the demo identity provider, migrates, and freezes the inventory. */
export async function prepareStack(options: Omit<StackOptions, 'log'>): Promise<PreparedStack> {
  const { dir, servers, ports, inventory, storeEnv } = options;
  await using parts = new AsyncDisposableStack();
  const port = await claimPort(ports.api, 'the API');
  const url = `http://${loopback}:${port}`;
  const redirectUri = `${url}/admin/auth/callback`;
  const identity = parts.use(
    await startIdentityProvider({ dir: join(dir, 'identity'), port: ports.identity, redirectUri }),
  );
  const env = await settingsEnv(options, port, identity);
  await migrate(servers);
  const apiKey = await bootstrap({ dir, ownerUrl: servers.ownerUrl, settings: apiSettings(env), inventory, storeEnv });
  const credentials = {
    QUIETUS_URL: url,
    QUIETUS_API_KEY: apiKey,
    QUIETUS_OPERATOR_TOKEN: await identity.accessToken('operator', tokenLifetime),
    QUIETUS_REVIEWER_TOKEN: await identity.accessToken('reviewer', tokenLifetime),
    QUIETUS_ADMINISTRATOR_TOKEN: await identity.accessToken('administrator', tokenLifetime),
  };
  const running = parts.move();
  return { url, env: { ...credentials, ...env }, identity, [Symbol.asyncDispose]: () => running.disposeAsync() };
}

/** A prepared stack, with the API and a worker in this process. */
export async function startStack(options: StackOptions): Promise<Stack> {
  const { storeEnv, log } = options;
  await using parts = new AsyncDisposableStack();
  const prepared = parts.use(await prepareStack(options));
  const { env } = prepared;
  const worker = parts.use(
    restartable((changes) => startWorker(apiSettings({ ...env, ...changes }), { ...storeEnv, ...changes }, log)),
  );
  const api = parts.use(
    restartable((changes) => startApi(apiSettings({ ...env, ...changes }), { ...storeEnv, ...changes }, log)),
  );
  await worker.start();
  await api.start();
  const running = parts.move();
  return { ...prepared, api, worker, [Symbol.asyncDispose]: () => running.disposeAsync() };
}
