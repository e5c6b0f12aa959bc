import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { addBulkRows, seedCommunity } from '../../examples/community/seed.ts';
import { asOwner } from '../../src/control/owner.ts';
import { ensureControlDatabase, ensureExampleDatabase } from '../../src/dev/local-servers.ts';
import { freePort } from '../../src/dev/ports.ts';
import { startPostgres } from '../../src/dev/postgres.ts';
import { startS3, type DevS3 } from '../../src/dev/s3.ts';
import type { RunningServer } from '../../src/dev/server-process.ts';
import { startTemporal } from '../../src/dev/temporal.ts';
import { packagePath } from '../../src/package-root.ts';
import { deploy, type Deployment } from '../harness/deployment.ts';
import { mediaInBucket, mediaInFolder, type Media } from './media.ts';
import { Supervised } from './supervised.ts';

export interface RigOptions {
  readonly dir: string;
  readonly seed: string;
  readonly accounts: number;
  /** The accounts that take many batches to erase. */
  readonly large: readonly number[];
  readonly media: 's3' | 'folder';
  readonly signal: AbortSignal;
}

export const workerNames = ['worker 1', 'worker 2', 'worker 3'] as const;
export type ProcessName = (typeof workerNames)[number] | 'API' | 'control database' | 'app database' | 'Temporal';

/** Everything that runs. The two databases have a server each, so that neither one's commits flush the other's. */
export interface Rig extends AsyncDisposable {
  readonly deployment: Deployment;
  readonly appUrl: string;
  readonly controlUrl: string;
  readonly media: Media;
  readonly s3: DevS3 | undefined;
  readonly processes: ReadonlyMap<ProcessName, Supervised>;
}

// A crash then loses whatever was committed asynchronously and not flushed on purpose.
const lazyWal = { wal_writer_delay: '10s' };

// It keeps a large account's batches running for seconds, where faults can find them, and costs no processor time.
const slowNonces = `
  CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM pg_sleep(0.001); RETURN NULL; END $$;
  CREATE TRIGGER dawdle AFTER DELETE ON contributor_nonces FOR EACH ROW EXECUTE FUNCTION dawdle()`;

async function populate({ dir, seed, accounts, large }: RigOptions, superuserUrl: string): Promise<string> {
  const databaseUrl = await ensureExampleDatabase(dir, superuserUrl);
  await seedCommunity({ databaseUrl, superuserUrl, mediaDir: join(dir, 'media'), accounts, seed });
  for (const account of large)
    await addBulkRows({ databaseUrl, account: String(account), nonces: 2000, comments: 600, votes: 600 });
  await asOwner(databaseUrl, (client) => client.query(slowNonces));
  return databaseUrl;
}

/** Unlike `Promise.all`, it leaves nothing starting behind a failure, where nobody would stop it. */
async function together<const Starts extends readonly unknown[]>(
  starts: Starts,
): Promise<{ -readonly [At in keyof Starts]: Awaited<Starts[At]> }> {
  await Promise.allSettled(starts);
  return Promise.all(starts);
}

export async function startRig(options: RigOptions): Promise<Rig> {
  const { dir, signal } = options;
  await using parts = new AsyncDisposableStack();
  const processes = new Map<ProcessName, Supervised>();
  async function supervise<Server extends RunningServer>(
    name: ProcessName,
    launch: (port: number) => Promise<Server>,
  ): Promise<Server> {
    const port = await freePort();
    const first = await launch(port);
    processes.set(name, parts.use(new Supervised(first, () => launch(port), signal)));
    return first;
  }

  const [appUrl, control, { address }, s3] = await together([
    supervise('app database', (port) => startPostgres({ dir: join(dir, 'app'), port, settings: lazyWal })).then(
      ({ superuserUrl }) => populate(options, superuserUrl),
    ),
    supervise('control database', (port) => startPostgres({ dir: join(dir, 'control'), port })).then(
      ({ superuserUrl }) => ensureControlDatabase(dir, superuserUrl),
    ),
    supervise('Temporal', (port) => startTemporal({ dir: join(dir, 'temporal'), port })),
    options.media === 's3' ? startS3({ dir: join(dir, 's3'), port: 0 }).then((server) => parts.use(server)) : undefined,
  ]);
  const media = s3 ? await mediaInBucket(s3, join(dir, 'media'), signal) : mediaInFolder(join(dir, 'media'));

  const inventory = await readFile(packagePath('examples/community/inventory.yaml'), 'utf8');
  const servers = { ...control, dir, temporal: { address, namespace: 'default' } };
  const deployment = parts.use(await deploy(servers, inventory, { APP_DATABASE_URL: appUrl, ...media.env }));
  await together([
    supervise('API', () => deployment.launch('serve')),
    ...workerNames.map((name) => supervise(name, () => deployment.launch('worker'))),
  ]);
  const running = parts.move();
  const controlUrl = control.ownerUrl;
  return { deployment, appUrl, controlUrl, media, s3, processes, [Symbol.asyncDispose]: () => running.disposeAsync() };
}
