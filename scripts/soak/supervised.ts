import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { RunningServer } from '../../src/dev/server-process.ts';
import { persist } from '../harness/persist.ts';

/** A process that is started again until it is up, as a service manager would. */
export class Supervised implements AsyncDisposable {
  /** How often it ended although nobody had signalled it. */
  deaths = 0;
  readonly #launch: () => Promise<RunningServer>;
  readonly #signal: AbortSignal;
  #running: Promise<RunningServer>;
  #isEnding = false;

  constructor(first: RunningServer, launch: () => Promise<RunningServer>, signal: AbortSignal) {
    this.#launch = launch;
    this.#signal = signal;
    this.#running = Promise.resolve(this.#watched(first));
  }

  async restart(signal: NodeJS.Signals, downMs: number): Promise<void> {
    const server = await this.#running;
    this.#isEnding = true;
    process.kill(server.pid, signal);
    await server.exited;
    await (this.#running = this.#replace(server, downMs));
  }

  async freeze(forMs: number): Promise<void> {
    const { pid } = await this.#running;
    // By a process of its own, which still wakes it if the soak is interrupted. A frozen one would never end.
    const script = `kill -s STOP ${pid}; sleep ${Math.ceil(forMs / 1000)}; kill -s CONT ${pid}`;
    await once(spawn('/bin/sh', ['-c', script], { detached: true, stdio: 'ignore' }), 'exit');
  }

  async #replace(ended: RunningServer, downMs: number): Promise<RunningServer> {
    await ended[Symbol.asyncDispose]();
    await sleep(downMs);
    return this.#watched(await persist(this.#launch, this.#signal));
  }

  #watched(server: RunningServer): RunningServer {
    this.#isEnding = false;
    void server.exited.finally(() => {
      if (this.#isEnding) return;
      this.deaths++;
      this.#running = this.#replace(server, 0);
      this.#running.catch(() => {});
    });
    return server;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    const server = await this.#running.catch(() => undefined);
    this.#isEnding = true;
    await server?.[Symbol.asyncDispose]();
  }
}
