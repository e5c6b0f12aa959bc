import { EventEmitter, once } from 'node:events';
import { Client } from 'pg';

// Notifications are lost while the listener is away, so a waiter also looks this often.
const lookAgainMs = 1000;

/** Lets a request wait for a case to be revoked or blocked, or for a review attempt to be settled. */
export class Changes implements AsyncDisposable {
  readonly #databaseUrl: string;
  readonly #events = new EventEmitter().setMaxListeners(0);
  #listener: Promise<Client | undefined> | undefined;

  constructor(databaseUrl: string) {
    this.#databaseUrl = databaseUrl;
  }

  /** Looks each time the row with this ID changes. Resolves to the first result that is done, or else the last. */
  async until<T>(id: string, patienceMs: number, look: () => Promise<T>, isDone: (seen: T) => boolean): Promise<T> {
    const deadline = performance.now() + patienceMs;
    for (;;) {
      await (this.#listener ??= this.#listen());
      // Subscribed before the look, so that a change between the two is not missed.
      const changed = once(this.#events, id, { signal: AbortSignal.timeout(lookAgainMs) }).catch(() => {});
      const seen = await look();
      if (isDone(seen) || performance.now() >= deadline) return seen;
      await changed;
    }
  }

  async #listen(): Promise<Client | undefined> {
    const client = new Client({ connectionString: this.#databaseUrl, connectionTimeoutMillis: lookAgainMs });
    const forget = (): undefined => (this.#listener = undefined);
    client.on('error', forget).on('notification', ({ payload = '' }) => this.#events.emit(payload));
    try {
      await client.connect();
      await client.query('LISTEN quietus_changed');
      return client;
    } catch {
      await client.end();
      return forget();
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await (await this.#listener)?.end();
  }
}
