import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const startLimitMs = 120_000;
const stopLimitMs = 15_000;

// The server replaces the shell. A watcher beside it reads a pipe from this process, which closes however this process
// ends, SIGKILL included, and then signals the server's group.
const tether = `signal=$1; shift; exec 9<&0
(read -r _ <&9; kill -s "$signal" -- "-$$"; exit 0) >/dev/null 2>&1 &
exec "$@" </dev/null 9<&-`;

export interface ServerProcess {
  readonly name: string;
  readonly command: readonly string[];
  readonly logFile: string;
  readonly stopSignal: 'INT' | 'KILL';
  readonly isReady: () => Promise<boolean>;
  readonly env?: NodeJS.ProcessEnv;
  readonly user?: { readonly uid: number; readonly gid: number } | undefined;
  /** An open file that the server gets as its descriptor 3. */
  readonly descriptor?: number;
}

export interface RunningServer extends AsyncDisposable {
  readonly pid: number;
  readonly exited: Promise<unknown>;
}

/** Starts a server that cannot outlive this process, and resolves once it is ready. */
export async function startServerProcess(server: ServerProcess): Promise<RunningServer> {
  const log = openSync(server.logFile, 'w', 0o600);
  const child = spawn('/bin/sh', ['-c', tether, 'sh', server.stopSignal, ...server.command], {
    cwd: '/',
    env: { PATH: process.env['PATH'], ...server.env },
    stdio: ['pipe', log, log, server.descriptor ?? 'ignore'],
    // In a group of its own, Ctrl-C does not reach it before its clients have stopped.
    detached: true,
    ...server.user,
  });
  closeSync(log);
  await once(child, 'spawn');
  const exited = once(child, 'exit');

  const stop = async (): Promise<void> => {
    child.stdin?.destroy();
    const lastResort = setTimeout(() => child.kill('SIGKILL'), stopLimitMs);
    await exited;
    clearTimeout(lastResort);
  };

  const deadline = Date.now() + startLimitMs;
  while (!(await server.isReady())) {
    if (child.exitCode !== null || child.signalCode !== null || Date.now() > deadline) {
      await stop();
      const lastLines = readFileSync(server.logFile, 'utf8').trim().split('\n').slice(-8).join('\n');
      throw new Error(`${server.name} did not start. The end of ${server.logFile}:\n${lastLines}`);
    }
    await sleep(40);
  }
  return { pid: child.pid!, exited, [Symbol.asyncDispose]: stop };
}
