import { discoverKeys } from '../auth/tokens.ts';
import { currentSite } from '../cases/inventories.ts';
import type { Services } from '../cases/services.ts';
import { openControl, type Control } from '../control/control.ts';
import { Refusal } from '../control/refusal.ts';
import { refusalCodes } from '../control/refusal-codes.ts';
import { checkInventory } from '../erasure/check.ts';
import { formatProblems } from '../inventory/problem.ts';
import { ledgerStatus } from '../ledger/status.ts';
import { createLogger } from '../log.ts';
import { apiSettings, type ApiSettings, type OidcSettings } from '../settings.ts';
import { Stores } from '../stores/stores.ts';
import { Dispatcher } from '../temporal/dispatcher.ts';

export interface Diagnosis {
  readonly part: string;
  readonly ok: boolean;
  /** What was seen, and for a fault, what to do. */
  readonly detail: string;
}

const deadlineMs = 5000;
const notFound = 5;
// Temporal lists a poller for five minutes after its last poll, and a poll lasts one at most.
const pollerSilenceMs = 90_000;

async function tryTemporal({ temporal }: ApiSettings): Promise<string> {
  const { namespace, taskQueue, connectionOptions } = temporal;
  await using dispatcher = new Dispatcher(temporal, createLogger('silent'));
  const { client } = dispatcher;
  const question = { namespace, taskQueue: { name: taskQueue } };
  const { pollers } = await client
    .withDeadline(Date.now() + deadlineMs, () => client.workflowService.describeTaskQueue(question))
    .catch(({ code, details }: { code?: number; details?: string }) => {
      throw new Error(
        code === notFound
          ? `There is no namespace ${namespace}. Create it, or change TEMPORAL_NAMESPACE.`
          : `Cannot use ${connectionOptions.address}: ${details}. Check TEMPORAL_ADDRESS, and the TLS and API key variables.`,
      );
    });
  const live = pollers.filter(
    ({ lastAccessTime }) => Date.now() - Number(lastAccessTime?.seconds) * 1000 < pollerSilenceMs,
  );
  if (live.length === 0) throw new Error(`No worker polls ${taskQueue} in ${namespace}. Start \`quietus worker\`.`);
  return `${live.length} worker(s) poll ${taskQueue} in ${namespace}.`;
}

async function tryProvider({ issuer, browser }: OidcSettings): Promise<string> {
  await discoverKeys(issuer)
    .then((keys) => keys.reload())
    .catch(() => {
      throw new Error(
        `${issuer} does not publish its keys under that exact name. Set QUIETUS_OIDC_ISSUER to the \`iss\` of its tokens.`,
      );
    });
  return `${issuer} publishes its keys.${browser ? '' : ' Without QUIETUS_OIDC_CLIENT_ID, no browser can sign in.'}`;
}

async function tryStaff({ models }: Control, { issuer }: OidcSettings): Promise<string> {
  const staff = await models.Staff.where({ issuer, active: true }).include('roles').all();
  const [operators, reviewers] = ['operate', 'review'].map((wanted) =>
    staff.filter(({ roles }) => roles.some(({ capability }) => capability === wanted)),
  );
  if (operators!.some((operator) => reviewers!.some((reviewer) => reviewer !== operator)))
    return `${operators!.length} can operate, and ${reviewers!.length} can review.`;
  throw new Error('A case needs one person who can operate and another who can review. Run `quietus staff add`.');
}

async function tryStores(services: Services): Promise<string> {
  const site = await currentSite(services);
  const errors = (await checkInventory(site)).filter(({ severity }) => severity === 'error');
  if (errors.length > 0) throw new Error(formatProblems('inventory', errors));
  return `The frozen inventory fits: ${Object.keys(site.inventory.stores).join(', ')}.`;
}

async function tryLedger(services: Services): Promise<string> {
  const { ok, stores, controlRestore } = await ledgerStatus(services);
  if (ok) return 'No store needs a replay.';
  throw new Error([controlRestore, ...stores].flatMap((part) => part?.message ?? []).join('\n'));
}

async function diagnosis(part: string, attempt: () => Promise<string>): Promise<Diagnosis> {
  try {
    return { part, ok: true, detail: await attempt() };
  } catch (error) {
    const remedy = error instanceof Refusal ? ` ${refusalCodes[error.code][2]}` : '';
    return { part, ok: false, detail: (error as Error).message + remedy };
  }
}

/** Tries each dependency with the settings of `serve`. A part that rests on a broken one is left out. */
export async function diagnose(env: NodeJS.ProcessEnv): Promise<Diagnosis[]> {
  await using parts = new AsyncDisposableStack();
  let settings: ApiSettings | undefined;
  let control: Control | undefined;
  const found = [
    await diagnosis('Settings', async () => {
      settings = apiSettings(env);
      return 'They are complete.';
    }),
  ];
  if (!settings) return found;
  const { oidc } = settings;
  found.push(
    ...(await Promise.all([
      diagnosis('Control database', async () => {
        control = parts.use(await openControl(settings!));
        return 'It is migrated, its guards stand, and the secret opens its keys.';
      }),
      diagnosis('Temporal', () => tryTemporal(settings!)),
      diagnosis('Identity provider', () => tryProvider(oidc)),
    ])),
  );
  if (!control) return found;
  const services = { control, stores: parts.adopt(new Stores(env), (stores) => stores.close()) };
  return [
    ...found,
    await diagnosis('Staff', () => tryStaff(services.control, oidc)),
    await diagnosis('Stores', () => tryStores(services)),
    await diagnosis('Ledger', () => tryLedger(services)),
  ];
}
