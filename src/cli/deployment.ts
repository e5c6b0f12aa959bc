import { createLogger } from '../log.ts';
import { apiSettings, readVariables, workerSettings } from '../settings.ts';
import { print, type Output } from './output.ts';
import { stopSignal } from './stop-signal.ts';

async function installJournalsOf(file: string): Promise<void> {
  const { readInventory } = await import('../inventory/parse.ts');
  const { installJournals } = await import('../erasure/journals.ts');
  const { Stores } = await import('../stores/stores.ts');
  const stores = new Stores(process.env);
  try {
    await installJournals({ inventory: await readInventory(file), stores });
  } finally {
    await stores.close();
  }
}

export async function migrate(options: Output & { inventory?: string }): Promise<void> {
  const read = readVariables(process.env, ['QUIETUS_OWNER_DATABASE_URL', 'DATABASE_URL']);
  const control = await import('../control/migrate.ts');
  await control.migrate({ ownerUrl: read.QUIETUS_OWNER_DATABASE_URL, databaseUrl: read.DATABASE_URL });
  if (options.inventory) await installJournalsOf(options.inventory);
  const journals = Boolean(options.inventory);
  print(
    options,
    { migrated: true, journals },
    `The control database is up to date${journals ? ", and so are the stores' journals" : ''}.`,
  );
}

export async function serve(): Promise<void> {
  const settings = apiSettings(process.env);
  const stopping = stopSignal();
  const { startApi } = await import('../api/server.ts');
  const log = createLogger(settings.logLevel);
  await using api = await startApi(settings, process.env, log);
  log.info({ url: api.url }, 'The API is running');
  await stopping;
}

export async function worker(): Promise<void> {
  const settings = workerSettings(process.env);
  const stopping = stopSignal();
  const log = createLogger(settings.logLevel);
  const { startWorker } = await import('../temporal/worker.ts');
  await using running = await startWorker(settings, process.env, log);
  log.info({ taskQueue: settings.temporal.taskQueue }, 'The worker is running');
  await Promise.race([stopping, running.stopped]);
}

export async function doctor(output: Output): Promise<number> {
  const { diagnose } = await import('../operations/doctor.ts');
  const parts = await diagnose(process.env);
  const ok = parts.every((part) => part.ok);
  const lines = parts.map(
    (each) => `${each.ok ? 'ok ' : 'FIX'}  ${each.part}: ${each.detail.replaceAll('\n', '\n     ')}`,
  );
  print(output, { ok, parts }, lines.join('\n'));
  return ok ? 0 : 1;
}

export async function rotateSecret(output: Output): Promise<void> {
  const read = readVariables(process.env, ['QUIETUS_OWNER_DATABASE_URL', 'QUIETUS_SECRET', 'QUIETUS_NEW_SECRET']);
  const owner = await import('../control/owner.ts');
  await owner.rotateSecret(read.QUIETUS_OWNER_DATABASE_URL, read.QUIETUS_SECRET, read.QUIETUS_NEW_SECRET);
  print(
    output,
    { rotated: true },
    'The keys are rewrapped. Running processes carry on; give QUIETUS_SECRET the new value before any starts again.',
  );
}
