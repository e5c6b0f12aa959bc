import { hash } from 'node:crypto';
import {
  Client,
  DatabaseError,
  Pool,
  type ClientConfig,
  type PoolClient,
  type QueryConfig,
  type QueryResult,
} from 'pg';
import { StoreUnavailable } from '../errors.ts';
import { render, type Sql } from './sql.ts';

const answerTimeoutMs = 10_000;

// With row_security off, a policy that would hide rows raises an error instead. The short lock time-out keeps a batch
// from holding some rows while it queues for others. JIT costs more than the statements that it would speed up.
const sessionSettings = `
  set row_security = off; set jit = off; set lock_timeout = '200ms'; set statement_timeout = '30min';
  set idle_in_transaction_session_timeout = '2min'; set default_transaction_isolation = 'read committed';
  set standard_conforming_strings = on; set datestyle = 'ISO'; set cursor_tuple_fraction = 1`;

export const outageStates = /^(08|28|3D|53|57P|58|25006|25P03|55000$)/;

/** PostgreSQL's own messages quote rows. This keeps the code and the names, and shows nothing else unless asked. */
export class SqlFailure extends Error {
  override readonly name = 'SqlFailure';
  readonly code: string;
  readonly #serverMessage: string;

  constructor({ code = '', table, column, constraint, message }: DatabaseError) {
    const names = Object.entries({ table, column, constraint }).filter(([, name]) => name);
    super([`SQLSTATE ${code}`, ...names.map((pair) => pair.join(' '))].join(', '));
    this.code = code;
    this.#serverMessage = message;
  }

  /** Only for statements that read no row. */
  get serverMessage(): string {
    return this.#serverMessage;
  }
}

export const failedWith = (error: unknown, states: RegExp): error is SqlFailure =>
  error instanceof SqlFailure && states.test(error.code);

function outage(store: string, error: unknown): StoreUnavailable {
  const { code } = error as { code?: string };
  const causes: Record<string, string> = {
    '28000': 'the role may not connect',
    '28P01': 'the password is wrong',
    '3D000': 'the database does not exist',
    '25006': 'the database is read-only',
    ECONNREFUSED: 'the connection was refused',
    ENOTFOUND: 'the host is not known',
  };
  return new StoreUnavailable(store, code ? (causes[code] ?? `it failed with ${code}`) : 'the connection was lost');
}

const maxPrepared = 200;
const preparedNames = new WeakMap<PoolClient, Set<string>>();

/** A plan that is kept cannot hash a list, so a long one gets a plan of its own. */
const isShort = (value: unknown): boolean =>
  ((value as { length?: number } | null)?.length ?? 0) <= (Array.isArray(value) ? 20 : 500);

/** One connection, held until it is disposed. It rejects with `StoreUnavailable` or `SqlFailure` alone. */
export class Connection {
  readonly store: string;
  /** Once it is set, statements are prepared, and serve for as long as the schema stays at this version. */
  schemaVersion: string | undefined;
  readonly #client: PoolClient;
  #broken = false;

  constructor(store: string, client: PoolClient) {
    this.store = store;
    this.#client = client;
  }

  /** For a small subject, planning a statement costs several times as much as running it. */
  #named(statement: Sql): QueryConfig {
    const query = render(statement);
    if (!this.schemaVersion || !query.values.every(isShort)) return query;
    const name = hash('sha256', this.schemaVersion + query.text, 'base64url');
    const names = preparedNames.getOrInsert(this.#client, new Set());
    if (names.size < maxPrepared) names.add(name);
    return names.has(name) ? { ...query, name } : query;
  }

  async #send(query: QueryConfig & { query_timeout?: number }): Promise<QueryResult> {
    try {
      return await this.#client.query(query);
    } catch (error) {
      if (error instanceof DatabaseError && !outageStates.test(error.code ?? '')) throw new SqlFailure(error);
      this.#broken = true;
      throw outage(this.store, error);
    }
  }

  async rows<Row>(statement: Sql): Promise<Row[]> {
    return (await this.#send(this.#named(statement))).rows as Row[];
  }

  /** The first column of the first row. */
  async value<Value>(statement: Sql): Promise<Value> {
    const [row = {}] = await this.rows<Record<string, Value>>(statement);
    return Object.values(row)[0] as Value;
  }

  async change(statement: Sql): Promise<number> {
    return (await this.#send(this.#named(statement))).rowCount ?? 0;
  }

  /** Several statements in one round trip. Resolves to the rows of the last. */
  async script<Row>(text: string): Promise<Row[]> {
    return [await this.#send({ text })].flat().at(-1)?.rows as Row[];
  }

  /** For a statement that is always quick, so that a server which has frozen counts as down. */
  async promptly<Row>(text: string): Promise<Row[]> {
    return (await this.#send({ text, name: hash('sha256', text, 'base64url'), query_timeout: answerTimeoutMs }))
      .rows as Row[];
  }

  /** Runs a statement that tidies up. If it fails, the connection is closed instead, which tidies up as well. */
  async tidy(text: string): Promise<void> {
    if (this.#broken) return;
    await this.script(text).catch(() => (this.#broken = true));
  }

  [Symbol.dispose](): void {
    this.#client.release(this.#broken);
  }
}

/** The pool's own time-out would also count the wait for a free connection, which is no outage. */
class PromptClient extends Client {
  constructor(config?: ClientConfig) {
    super({ ...config, connectionTimeoutMillis: answerTimeoutMs });
    // The next query reports a lost connection. Unheard, this event would end the process.
    this.on('error', () => {});
  }
}

export class PostgresStore {
  readonly #name: string;
  readonly #pool: Pool;

  constructor(name: string, connectionString: string, maxConnections: number) {
    this.#name = name;
    this.#pool = new Pool({
      connectionString,
      max: maxConnections,
      Client: PromptClient,
      application_name: 'quietus',
      keepAlive: true,
      keepAliveInitialDelayMillis: answerTimeoutMs,
      idleTimeoutMillis: 60_000,
      allowExitOnIdle: true,
      // oxlint-disable-next-line typescript/no-misused-promises -- The pool awaits it, though its typings say void.
      onConnect: (client) => client.query(sessionSettings),
    });
    this.#pool.on('error', () => {});
  }

  async connect(): Promise<Connection> {
    try {
      return new Connection(this.#name, await this.#pool.connect());
    } catch (error) {
      throw outage(this.#name, error);
    }
  }

  close(): Promise<void> {
    return this.#pool.end();
  }
}
