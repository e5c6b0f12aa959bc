import type { Inventory, StoreEntry } from '../inventory/format.ts';
import { StoreUnavailable } from './errors.ts';
import type { ObjectStore } from './objects/object-store.ts';
import { defaultConnections, openObjectStore } from './objects/open.ts';
import { PostgresStore, type Connection } from './postgres/connection.ts';

const variablesOf = (entry: StoreEntry): string[] =>
  entry.type === 'http' ? [entry.env, entry.secretEnv ?? `${entry.env}_SECRET`] : [entry.env];

export const postgresStoresOf = (inventory: Pick<Inventory, 'stores'>): string[] =>
  Object.keys(inventory.stores).filter((name) => inventory.stores[name]?.type === 'postgres');

/** The stores that the environment names, each opened when it is first used. One serves every inventory. */
export class Stores {
  readonly #env: NodeJS.ProcessEnv;
  readonly #maxConnections: number;
  readonly #databases = new Map<string, PostgresStore>();
  readonly #objectStores = new Map<string, ObjectStore>();

  constructor(env: NodeJS.ProcessEnv, { maxConnections = defaultConnections }: { maxConnections?: number } = {}) {
    this.#env = env;
    this.#maxConnections = maxConnections;
  }

  missingVariables(inventory: Pick<Inventory, 'stores'>): string[] {
    return Object.values(inventory.stores)
      .flatMap(variablesOf)
      .filter((variable) => !this.#env[variable]);
  }

  async connect(inventory: Pick<Inventory, 'stores'>, name: string): Promise<Connection> {
    const { env } = entryOf(inventory, name);
    const url = this.#env[env];
    if (!url) throw new StoreUnavailable(name, `${env} is not set`);
    if (!/^postgres(ql)?:\/\//.test(url)) throw new StoreUnavailable(name, `${env} is not a postgres:// URL`);
    const open = (): PostgresStore => new PostgresStore(name, url, this.#maxConnections);
    return this.#databases.getOrInsertComputed(`${name} ${env}`, open).connect();
  }

  objects(inventory: Pick<Inventory, 'stores'>, name: string): ObjectStore {
    const entry = entryOf(inventory, name);
    const key = [name, entry.type, ...variablesOf(entry)].join(' ');
    return this.#objectStores.getOrInsertComputed(key, () =>
      openObjectStore(name, entry, this.#env, this.#maxConnections),
    );
  }

  async close(): Promise<void> {
    for (const store of this.#objectStores.values()) store.close();
    const closing = [...this.#databases.values()].map((store) => store.close());
    this.#objectStores.clear();
    this.#databases.clear();
    await Promise.all(closing);
  }
}

function entryOf(inventory: Pick<Inventory, 'stores'>, name: string): StoreEntry {
  const entry = inventory.stores[name];
  if (!entry) throw new StoreUnavailable(name, 'the inventory does not name it');
  return entry;
}
