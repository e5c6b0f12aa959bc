import { mkdir, rm } from 'node:fs/promises';
import { join, relative, resolve } from 'node:path';
import { openDemoCases } from '../dev/demo-cases.ts';
import { keptFile } from '../dev/kept-file.ts';
import { startLocalServers } from '../dev/local-servers.ts';
import { claimPort } from '../dev/ports.ts';
import type { Stack } from '../dev/stack.ts';
import type { Inventory } from '../inventory/format.ts';
import { readInventory } from '../inventory/parse.ts';
import { InvalidInventory } from '../inventory/problem.ts';
import { createLogger } from '../log.ts';
import { packagePath } from '../package-root.ts';
import { Stores } from '../stores/stores.ts';
import { paragraphs, print, table, type Output } from './output.ts';
import { stopSignal } from './stop-signal.ts';

interface DevOptions extends Output {
  readonly inventory?: string;
  readonly dataDir: string;
  readonly port: number;
}

const demoSubject = '3';

async function claimPorts(
  first: number,
): Promise<Record<'api' | 'temporalUi' | 'temporal' | 'postgres' | 'identity', number>> {
  const claim = (offset: number, user: string): Promise<number> => claimPort(first && first + offset, user);
  return {
    api: await claim(0, 'the API'),
    temporalUi: await claim(1, "Temporal's Web UI"),
    temporal: await claim(2, 'Temporal'),
    postgres: await claim(3, 'PostgreSQL'),
    identity: await claim(4, 'the demo identity provider'),
  };
}

function requireStoreVariables(inventory: Inventory): void {
  const missing = new Stores(process.env).missingVariables(inventory);
  if (missing.length > 0)
    throw new Error(`The inventory's stores need these variables, which are not set: ${missing.join(', ')}.`);
}

/** The demo's cases name accounts by keys that another database has too. */
async function requireOneApplication(dir: string, { inventory, dataDir }: DevOptions): Promise<void> {
  const wanted = inventory ? 'an application of your own' : 'the demo';
  const held = await keptFile(join(dir, 'application'), () => wanted);
  if (held !== wanted) throw new Error(`${dataDir} holds the cases of ${held}. Choose another folder with --data-dir.`);
}

const shellWord = (word: string): string => (/^[\w./=-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

function announce(options: DevOptions, { url, env }: Stack, envFile: string): void {
  const [file, program] = [envFile, packagePath('dist/src/cli/main.js')].map((absolute) =>
    shellWord(relative('.', absolute)),
  );
  const addresses = [
    ['Admin UI', `${url}/admin`],
    ['API reference', `${url}/docs`],
    ['Temporal Web', String(env['TEMPORAL_UI_URL'])],
    ['Variables', String(file)],
  ];
  const text = paragraphs(
    'Quietus is running. Ctrl-C stops it.',
    table(addresses, '  '),
    `Erase ${options.inventory ? 'an' : 'a demo'} account, from this folder in another terminal:`,
    `  node --env-file=${file} ${program} erase ${options.inventory ? 'KEY' : demoSubject} --wait`,
  );
  print(options, { url, temporalUiUrl: env['TEMPORAL_UI_URL'], envFile }, text);
}

/** Loaded and bundled while the servers start, which takes about as long. */
async function loadStack(): Promise<typeof import('../dev/stack.ts')> {
  const { workflowBundle } = await import('../temporal/worker.ts');
  return (await Promise.all([import('../dev/stack.ts'), workflowBundle()]))[0];
}

export async function dev(options: DevOptions): Promise<void> {
  const file = options.inventory ?? packagePath('examples/community/inventory.yaml');
  const inventory = await readInventory(file);
  if (options.inventory) requireStoreVariables(inventory);
  const ports = await claimPorts(options.port);
  const dir = resolve(options.dataDir);
  const envFile = join(dir, 'dev.env');
  const stopping = stopSignal();
  await mkdir(dir, { recursive: true, mode: 0o700 });
  await requireOneApplication(dir, options);
  // Its presence says that all is ready.
  await rm(envFile, { force: true });

  const [started, loaded] = [startLocalServers(dir, ports), loadStack()];
  loaded.catch(() => {});
  await using servers = await started;
  const stores = options.inventory
    ? { APP_DATABASE_URL: process.env['APP_DATABASE_URL'] ?? '' }
    : await servers.loadExample();
  const storeEnv = { ...process.env, ...stores };
  const log = createLogger(process.env['QUIETUS_LOG_LEVEL'] ?? 'warn', process.stderr);
  await using stack = await (
    await loaded
  )
    .startStack({ dir, servers, ports, inventory, storeEnv, log })
    .catch((error: unknown) => {
      throw error instanceof InvalidInventory ? new InvalidInventory(error.problems, file) : error;
    });

  const advanceDemoCases = options.inventory ? undefined : await openDemoCases(stack);

  const lines = Object.entries({ ...stack.env, ...stores }).map(
    ([name, value]) => `${name}=${/[\s#&?$;]/.test(value) ? `'${value}'` : value}\n`,
  );
  await keptFile(envFile, () => lines.join(''));
  announce(options, stack, envFile);
  // Someone may get to a demo case first, which is no reason to stop.
  await advanceDemoCases?.().catch((error: unknown) => log.warn({ err: error }, 'A demo case stopped short'));
  await stopping;
}
