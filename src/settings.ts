import { loadClientConnectConfig } from '@temporalio/envconfig';
import { z } from 'zod';

const required = z.string('is not set');
const postgresUrl = required.regex(/^postgres(ql)?:\/\//, 'must be a postgres:// URL');
const webUrl = z.url({
  protocol: /^https?$/,
  error: ({ input }) => (input === undefined ? 'is not set' : 'must be an http or https URL'),
});
const privateUrl = webUrl.refine(isPrivateChannel, 'must be https, unless it is on loopback');
const secret = required.min(32, 'must be at least 32 characters. Make one with `openssl rand -hex 32`');
const count = (min: number, max: number): z.ZodCoercedNumber => {
  const message = `must be a whole number from ${min} to ${max}`;
  return z.coerce.number(message).int(message).min(min, message).max(max, message);
};

/** Every variable that Quietus reads, apart from the stores' own and Temporal's TLS and API key variables. */
export const variables = z.object({
  DATABASE_URL: postgresUrl.describe('The control database, as the service role'),
  QUIETUS_OWNER_DATABASE_URL: postgresUrl.describe(
    'The control database, as its owner, for `migrate`, `rotate-secret` and `staff add --as-owner`',
  ),
  QUIETUS_SECRET: secret.describe('Wraps the permanent keys. At least 32 characters'),
  QUIETUS_NEW_SECRET: secret.describe('The secret that `rotate-secret` changes to'),
  QUIETUS_LOG_LEVEL: z
    .enum(['debug', 'info', 'warn', 'error'], 'must be debug, info, warn or error')
    .default('info')
    .describe('`debug`, `info`, `warn` or `error`'),
  QUIETUS_STORE_CONNECTIONS: count(4, 1000)
    .default(10)
    .describe(
      'The most connections of one process to each store, from 4 to 1,000. A worker runs half as many long steps at once',
    ),
  QUIETUS_TASK_QUEUE: z.string().default('quietus').describe("Temporal's task queue"),
  TEMPORAL_ADDRESS: required.describe("Temporal's `host:port`"),
  TEMPORAL_NAMESPACE: z.string().default('default').describe('Give each deployment its own'),
  TEMPORAL_UI_URL: webUrl.optional().describe('For links from a case to its workflow'),
  QUIETUS_HOST: z.string().default('127.0.0.1').describe('The address to listen on'),
  QUIETUS_MONITOR_PORT: count(1, 65_535).optional().describe('The port for health checks and metrics'),
  QUIETUS_PORT: count(0, 65_535).default(7400).describe('The port of the API and the admin UI'),
  QUIETUS_TRUSTED_PROXIES: z.string().optional().describe('Addresses or ranges whose X-Forwarded-For is believed'),
  QUIETUS_REQUESTS_PER_MINUTE: count(1, 10_000_000).default(6000).describe('For each client address'),
  QUIETUS_OIDC_ISSUER: privateUrl.describe("The `iss` of staff members' tokens"),
  QUIETUS_OIDC_AUDIENCE: required.describe("The `aud` of staff members' access tokens"),
  QUIETUS_OIDC_CLIENT_ID: z.string().optional().describe("The admin UI's client. Without it, no browser can sign in"),
  QUIETUS_OIDC_CLIENT_SECRET: z
    .string()
    .optional()
    .describe("That client's secret, sent by HTTP Basic. A public client has none"),
  QUIETUS_OIDC_CLI_CLIENT_ID: z.string().optional().describe('The public client that `quietus login` signs in with'),
  QUIETUS_OIDC_CLI_SCOPE: z
    .string()
    .refine((scope) => scope.split(' ').includes('openid'), 'must include openid')
    .default('openid')
    .describe("The `scope` that it asks for. Add the API's, if your provider picks the audience by scope"),
  QUIETUS_OIDC_ACR_VALUES: z.string().optional().describe('The `acr_values` that a sign-in asks the provider for'),
  QUIETUS_PUBLIC_URL: privateUrl
    .optional()
    .describe('The origin at which browsers reach the API. Needed with QUIETUS_OIDC_CLIENT_ID'),
  QUIETUS_AAL2_VALUES: required
    .transform((list) =>
      list
        .split(',')
        .map((value) => value.trim())
        .filter(Boolean),
    )
    .refine((values) => values.length > 0, 'must name at least one value')
    .describe('The `aal`, `acr` or `amr` values that mean a second factor, with commas between'),
});

type Variables = z.infer<typeof variables>;

function isPrivateChannel(url: string): boolean {
  const { protocol, hostname = '' } = URL.parse(url) ?? {};
  return protocol !== 'http:' || ['127.0.0.1', 'localhost', '[::1]'].includes(hostname);
}

/** Throws one error that lists every problem. It never quotes a value, which may be a secret. */
export function readVariables<Name extends keyof Variables>(
  env: NodeJS.ProcessEnv,
  names: readonly Name[],
): Pick<Variables, Name> {
  const results = names.map((name) => ({ name, result: variables.shape[name].safeParse(env[name] || undefined) }));
  const problems = results.flatMap(
    ({ name, result }) => result.error?.issues.slice(0, 1).map(({ message }) => `${name} ${message}.`) ?? [],
  );
  if (names.includes('QUIETUS_PUBLIC_URL' as Name) && env['QUIETUS_OIDC_CLIENT_ID'] && !env['QUIETUS_PUBLIC_URL'])
    problems.push('QUIETUS_PUBLIC_URL is not set, and QUIETUS_OIDC_CLIENT_ID needs it.');
  if (problems.length > 0) throw new Error(problems.join('\n'));
  return Object.fromEntries(results.map(({ name, result }) => [name, result.data])) as Pick<Variables, Name>;
}

export interface TemporalSettings {
  readonly connectionOptions: ReturnType<typeof loadClientConnectConfig>['connectionOptions'];
  readonly namespace: string;
  readonly taskQueue: string;
}

export interface WorkerSettings {
  readonly databaseUrl: string;
  readonly secret: string;
  readonly logLevel: string;
  readonly storeConnections: number;
  readonly host: string;
  readonly monitorPort: number | undefined;
  readonly temporal: TemporalSettings;
}

export interface BrowserSettings {
  readonly publicUrl: string;
  readonly clientId: string;
  readonly clientSecret: string | undefined;
}

export interface OidcSettings {
  readonly browser?: BrowserSettings;
  readonly commandLine?: { readonly clientId: string; readonly scope: string };
  readonly acrValues?: string;
  readonly issuer: string;
  readonly audience: string;
  readonly aal2Values: readonly string[];
}

export interface ApiSettings extends WorkerSettings {
  readonly port: number;
  readonly trustedProxies: string | undefined;
  readonly requestsPerMinute: number;
  readonly temporalUiUrl: string | undefined;
  readonly oidc: OidcSettings;
}

export const workerVariables = [
  'DATABASE_URL',
  'QUIETUS_SECRET',
  'QUIETUS_LOG_LEVEL',
  'QUIETUS_STORE_CONNECTIONS',
  'QUIETUS_TASK_QUEUE',
  'TEMPORAL_ADDRESS',
  'TEMPORAL_NAMESPACE',
  'QUIETUS_HOST',
  'QUIETUS_MONITOR_PORT',
] as const;

export const apiVariables = [
  'TEMPORAL_UI_URL',
  'QUIETUS_PORT',
  'QUIETUS_TRUSTED_PROXIES',
  'QUIETUS_REQUESTS_PER_MINUTE',
  'QUIETUS_OIDC_ISSUER',
  'QUIETUS_OIDC_AUDIENCE',
  'QUIETUS_AAL2_VALUES',
  'QUIETUS_OIDC_CLIENT_ID',
  'QUIETUS_OIDC_CLIENT_SECRET',
  'QUIETUS_OIDC_CLI_CLIENT_ID',
  'QUIETUS_OIDC_CLI_SCOPE',
  'QUIETUS_OIDC_ACR_VALUES',
  'QUIETUS_PUBLIC_URL',
] as const;

export function workerSettings(env: NodeJS.ProcessEnv): WorkerSettings {
  const read = readVariables(env, workerVariables);
  const overrideEnvVars = env as Record<string, string>;
  return {
    databaseUrl: read.DATABASE_URL,
    secret: read.QUIETUS_SECRET,
    logLevel: read.QUIETUS_LOG_LEVEL,
    storeConnections: read.QUIETUS_STORE_CONNECTIONS,
    host: read.QUIETUS_HOST,
    monitorPort: read.QUIETUS_MONITOR_PORT,
    temporal: {
      connectionOptions: loadClientConnectConfig({ disableFile: true, overrideEnvVars }).connectionOptions,
      namespace: read.TEMPORAL_NAMESPACE,
      taskQueue: read.QUIETUS_TASK_QUEUE,
    },
  };
}

function browserSettings(read: Pick<Variables, (typeof apiVariables)[number]>): BrowserSettings | undefined {
  if (!read.QUIETUS_OIDC_CLIENT_ID || !read.QUIETUS_PUBLIC_URL) return undefined;
  return {
    publicUrl: new URL(read.QUIETUS_PUBLIC_URL).origin,
    clientId: read.QUIETUS_OIDC_CLIENT_ID,
    clientSecret: read.QUIETUS_OIDC_CLIENT_SECRET,
  };
}

export function apiSettings(env: NodeJS.ProcessEnv): ApiSettings {
  const read = readVariables(env, [...workerVariables, ...apiVariables]);
  const { QUIETUS_OIDC_CLI_CLIENT_ID: clientId, QUIETUS_OIDC_CLI_SCOPE: scope } = read;
  return {
    ...workerSettings(env),
    port: read.QUIETUS_PORT,
    trustedProxies: read.QUIETUS_TRUSTED_PROXIES,
    requestsPerMinute: read.QUIETUS_REQUESTS_PER_MINUTE,
    temporalUiUrl: read.TEMPORAL_UI_URL,
    oidc: {
      issuer: read.QUIETUS_OIDC_ISSUER,
      audience: read.QUIETUS_OIDC_AUDIENCE,
      aal2Values: read.QUIETUS_AAL2_VALUES,
      acrValues: read.QUIETUS_OIDC_ACR_VALUES,
      browser: browserSettings(read),
      commandLine: clientId === undefined ? undefined : { clientId, scope },
    },
  };
}
