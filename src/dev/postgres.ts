import { execFileSync, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { chown, mkdir, open, readFile, rename, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from 'pg';
import { keptFile } from './kept-file.ts';
import { claimPort, isListening, loopback } from './ports.ts';
import { postgresPrograms, type PostgresPrograms } from './programs/postgres-programs.ts';
import { startServerProcess, type RunningServer } from './server-process.ts';

export interface PostgresOptions {
  readonly dir: string;
  readonly port: number;
  /** Server settings, such as `{ fsync: 'off' }`. */
  readonly settings?: Readonly<Record<string, string>>;
}

export interface DevPostgres extends RunningServer {
  readonly port: number;
  readonly superuserUrl: string;
}

interface Cluster extends PostgresPrograms {
  readonly folder: string;
  /** The same folder as the server reaches it. */
  readonly serverPath: string;
  readonly descriptor: number;
  readonly user: { uid: number; gid: number } | undefined;
}

/** A PostgreSQL server on loopback that keeps its data under `dir` and asks everyone for a password. */
export async function startPostgres({ dir, port: wanted, settings }: PostgresOptions): Promise<DevPostgres> {
  const folder = resolve(dir, 'cluster');
  await clearStaleLock(join(folder, 'data', 'postmaster.pid'), dir);
  const port = await claimPort(wanted, 'PostgreSQL');
  const programs = await postgresPrograms();

  await mkdir(folder, { recursive: true, mode: 0o700 });
  const password = await keptFile(join(folder, 'password'), () => randomBytes(24).toString('hex'));
  const user = unprivilegedUser();
  if (user) await Promise.all([folder, join(folder, 'password')].map((path) => chown(path, user.uid, user.gid)));

  // Another user may be unable to walk down to the folder. An inherited descriptor leads straight to it.
  await using handle = await open(folder);
  const cluster = { ...programs, folder, user, descriptor: handle.fd, serverPath: user ? '/proc/self/fd/3' : folder };
  if (!existsSync(join(folder, 'data'))) await initialise(cluster);

  const superuserUrl = `postgres://postgres:${password}@${loopback}:${port}/postgres`;
  const all = { listen_addresses: loopback, port, unix_socket_directories: '', jit: 'off', ...settings };
  const flags = Object.entries(all).flatMap(([name, value]) => ['-c', `${name}=${value}`]);
  const server = await startServerProcess({
    name: 'PostgreSQL',
    command: [join(cluster.bin, 'postgres'), '-D', `${cluster.serverPath}/data`, ...flags, ...quietLog],
    logFile: resolve(dir, 'postgres.log'),
    stopSignal: 'INT',
    isReady: () => accepts(superuserUrl),
    env: { ...cluster.env, LC_ALL: 'C' },
    user,
    descriptor: handle.fd,
  });
  return { ...server, port, superuserUrl };
}

// The details and statements of errors quote rows, and the log outlives an erasure.
const quietLog = ['-c', 'log_min_messages=log', '-c', 'log_min_error_statement=panic'];

async function initialise({ bin, env, folder, serverPath, descriptor, user }: Cluster): Promise<void> {
  await rm(join(folder, 'new'), { recursive: true, force: true });
  const locale = process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8';
  const flags = [`--pgdata=${serverPath}/new`, `--pwfile=${serverPath}/password`, `--locale=${locale}`];
  const initdb = spawn(join(bin, 'initdb'), [...flags, '--username=postgres', '--auth=scram-sha-256', '--no-sync'], {
    cwd: '/',
    env: { ...env, TZ: 'UTC' },
    stdio: ['ignore', 'ignore', 'pipe', descriptor],
    ...user,
  });
  const [complaint] = await Promise.all([initdb.stderr && text(initdb.stderr), once(initdb, 'exit')]);
  if (initdb.exitCode !== 0) throw new Error(`PostgreSQL could not set up ${folder}:\n${complaint}`);
  await rename(join(folder, 'new'), join(folder, 'data'));
}

/** PostgreSQL trusts the process ID in its lock file, which after a crash may be a zombie's or a stranger's. */
async function clearStaleLock(lockFile: string, dir: string): Promise<void> {
  const lines = (await readFile(lockFile, 'utf8').catch(() => '')).split('\n');
  const port = Number(lines[3]);
  if (!(port > 0)) return rm(lockFile, { force: true });
  // A server whose parent was just killed needs a moment to shut down.
  for (let waitedMs = 0; await isListening(port); waitedMs += 100) {
    if (waitedMs >= 2000) throw new Error(`${dir} is in use by a PostgreSQL server on port ${port}. Stop it first.`);
    await sleep(100);
  }
  await rm(lockFile, { force: true });
}

/** PostgreSQL refuses to run as root. */
function unprivilegedUser(): Cluster['user'] {
  if (process.getuid?.() !== 0) return undefined;
  const accounts = execFileSync('getent', ['passwd'], { encoding: 'utf8' });
  const [, uid = 65534, gid = 65534] = /^postgres:[^:]*:(\d+):(\d+):/m.exec(accounts) ?? [];
  return { uid: Number(uid), gid: Number(gid) };
}

async function accepts(connectionString: string): Promise<boolean> {
  const client = new Client({ connectionString, connectionTimeoutMillis: 2000 });
  try {
    await client.connect();
    return true;
  } catch {
    return false;
  } finally {
    await client.end();
  }
}
