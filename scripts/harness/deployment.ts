import { mkdir, mkdtempDisposable, readFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startLocalServers, type LocalServers } from '../../src/dev/local-servers.ts';
import { startServerProcess, type RunningServer } from '../../src/dev/server-process.ts';
import { prepareStack, type PreparedStack, type Servers } from '../../src/dev/stack.ts';
import { parseInventory } from '../../src/inventory/parse.ts';
import { packagePath } from '../../src/package-root.ts';

export const program = packagePath('dist/src/cli/main.js');

/** PostgreSQL with an empty control database, and Temporal, in a folder that goes with them. */
export async function startServers(): Promise<LocalServers & { readonly dir: string }> {
  await using parts = new AsyncDisposableStack();
  const { path: dir } = parts.use(await mkdtempDisposable(join(tmpdir(), 'quietus-')));
  const servers = parts.use(await startLocalServers(dir, { postgres: 0, temporal: 0, temporalUi: 0 }));
  const running = parts.move();
  return { ...servers, dir, [Symbol.asyncDispose]: () => running.disposeAsync() };
}

export interface Deployment extends PreparedStack {
  /** Runs the built `serve` or `worker` as a process of its own, until it or the deployment is disposed. */
  launch(command: 'serve' | 'worker', changes?: NodeJS.ProcessEnv): Promise<RunningServer>;
}

/** A migrated control database with the inventory frozen, and nothing launched yet. `env` includes the stores'. */
export async function deploy(
  servers: Servers & { readonly dir: string },
  inventory: string,
  storeEnv: Record<string, string>,
): Promise<Deployment> {
  const dir = join(servers.dir, 'deployment');
  await mkdir(dir, { recursive: true });
  const parts = new AsyncDisposableStack();
  const ports = { api: 0, identity: 0 };
  const stack = parts.use(await prepareStack({ dir, servers, ports, inventory: parseInventory(inventory), storeEnv }));
  const env = { ...stack.env, ...storeEnv };
  let launched = 0;
  return {
    ...stack,
    env,
    async launch(command, changes) {
      const logFile = join(dir, `${command}-${++launched}.log`);
      const server = await startServerProcess({
        name: `quietus ${command}`,
        command: [process.execPath, program, command],
        env: { ...env, ...changes },
        logFile,
        stopSignal: 'INT',
        isReady: async () => (await readFile(logFile, 'utf8')).includes(' is running'),
      });
      return parts.use(server);
    },
    [Symbol.asyncDispose]: () => parts.disposeAsync(),
  };
}
