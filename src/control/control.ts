import postgres from '@prisma/orm-postgres/runtime';
import { contractFromJson } from '@prisma/orm-postgres/static';
import { Pool } from 'pg';
import type { Contract } from '../../prisma/contract.d.ts';
import contractJson from '../../prisma/contract.json' with { type: 'json' };
import { commandsOn, type Call } from './call.ts';
import { loadKeyring, type Keyring } from './keyring.ts';
import { Refusal } from './refusal.ts';

const contract = contractFromJson<Contract>(contractJson);

type Prisma = ReturnType<typeof postgres<Contract>>;
type Models = Prisma['orm']['control'];

export type Row<Model extends keyof Models> = Models[Model] extends { all(): PromiseLike<(infer Found)[]> }
  ? Found
  : never;

/** The control database, as the service role: it reads through `models`, and writes through `call`. */
export interface Control extends AsyncDisposable {
  readonly prisma: Prisma;
  readonly models: Models;
  readonly call: Call;
  readonly keys: Keyring;
}

/** Throws while the role could get past the guards. */
async function requireGuards(call: Call): Promise<void> {
  const faults = await call<string[]>('guard_faults');
  if (faults.length > 0) throw new Refusal('not_ready', { detail: faults.join(' ') });
}

export function requireReady({ call }: Control): Promise<void> {
  return requireGuards(call).catch((error: unknown) => {
    throw error instanceof Refusal
      ? error
      : new Refusal('not_ready', { detail: 'The control database does not answer.' });
  });
}

async function requireMigrated(pool: Pool): Promise<void> {
  const { rowCount } = await pool
    .query("SELECT FROM pg_namespace WHERE nspname = 'control'")
    .catch((error: NodeJS.ErrnoException) => {
      throw new Error(`Cannot reach the control database that DATABASE_URL names: ${error.message || error.code}.`);
    });
  if (!rowCount) throw new Error('The control database has no tables yet. Run `quietus migrate`.');
}

async function requireThisVersion(pool: Pool): Promise<void> {
  const current = 'SELECT FROM prisma.signatures WHERE core_hash = $1';
  if ((await pool.query(current, [contractJson.storage.storageHash])).rowCount) return;
  throw new Error(
    'The control database is at another version. Run `quietus migrate`, or if it is newer, upgrade Quietus.',
  );
}

export async function openControl({ databaseUrl, secret }: { databaseUrl: string; secret: string }): Promise<Control> {
  const pool = new Pool({
    connectionString: databaseUrl,
    connectionTimeoutMillis: 10_000,
    application_name: 'quietus',
  });
  // A lost connection fails the query that was using it, if any, and the pool opens another.
  pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  try {
    const call = commandsOn(pool);
    await requireMigrated(pool);
    await requireThisVersion(pool);
    await requireGuards(call);
    const keys = await loadKeyring(call, secret);
    const prisma = postgres({ contract, pg: pool });
    return { prisma, models: prisma.orm.control, call, keys, [Symbol.asyncDispose]: () => pool.end() };
  } catch (error) {
    await pool.end();
    throw error;
  }
}
