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
    process.kill(pid, 'SIGSTOP');
    await sleep(forMs);
    process.kill(pid, 'SIGCONT');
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
