import { mkdtempDisposable } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startPostgres } from '../../src/dev/postgres.ts';

const starters = {
  async postgres(dir) {
    const settings = { fsync: 'off', full_page_writes: 'off', max_connections: '300' };
    const postgres = await startPostgres({ dir, port: 0, settings });
    process.env.QUIETUS_TEST_POSTGRES_URL = postgres.superuserUrl;
    return postgres;
  },
  async temporal(dir) {
    const { startTemporal } = await import('../../src/dev/temporal.ts');
    const temporal = await startTemporal({ dir, port: 0 });
    process.env.QUIETUS_TEST_TEMPORAL_ADDRESS = temporal.address;
    return temporal;
  },
};

/** Starts the servers that all test files share. QUIETUS_TEST_SERVERS narrows them, as in `postgres` or `none`. */
export default async function globalSetup() {
  const names = process.env.QUIETUS_TEST_SERVERS?.split(',').filter((name) => name !== 'none') ?? Object.keys(starters);
  const unknown = names.find((name) => !Object.hasOwn(starters, name));
  if (unknown !== undefined)
    throw new Error(`QUIETUS_TEST_SERVERS takes postgres, temporal or none, not "${unknown}".`);

  await using stack = new AsyncDisposableStack();
  const { path } = stack.use(await mkdtempDisposable(join(tmpdir(), 'quietus-test-')));
  process.env.QUIETUS_TEST_DIR = path;
  const starts = names.map(async (name) => stack.use(await starters[name](join(path, name))));
  await Promise.allSettled(starts);
  await Promise.all(starts);
  globalThis.quietusTestServers = stack.move();
}
