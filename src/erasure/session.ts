import type { Inventory } from '../inventory/format.ts';
import { StoreUnavailable } from '../stores/errors.ts';
import type { Connection } from '../stores/postgres/connection.ts';
import { readCatalogVersion } from '../stores/postgres/read-catalog.ts';
import { postgresStoresOf, type Stores } from '../stores/stores.ts';
import { Blocked } from './blocked.ts';
import { explained } from './failures.ts';
import type { Site } from './run.ts';
import { drift, faultsOf, survey, type Survey } from './survey.ts';

export type Premises = Pick<Site, 'inventory' | 'stores'>;

/** One connection to each PostgreSQL store that answers, and the inventory as it fits them now. */
export interface Session extends Premises, Survey {
  readonly connections: ReadonlyMap<string, Connection>;
  readonly outages: ReadonlyMap<string, StoreUnavailable>;
}

const surveys = new WeakMap<Inventory, { stores: Stores; version: string; survey: Survey }>();

async function connect({ inventory, stores }: Premises, store: string): Promise<[Connection, string]> {
  const connection = await stores.connect(inventory, store);
  try {
    return [connection, await readCatalogVersion(connection)];
  } catch (error) {
    connection[Symbol.dispose]();
    throw error;
  }
}

/** A survey with faults is never reused, since some remedies, such as a role's attributes, leave the version as it is. */
async function surveyOf(
  { inventory, stores }: Premises,
  connections: Session['connections'],
  version: string,
): Promise<Survey> {
  const known = surveys.get(inventory);
  if (known?.stores === stores && known.version === version) return known.survey;
  const fresh = await survey(inventory, connections);
  if (faultsOf(fresh).length === 0) surveys.set(inventory, { stores, version, survey: fresh });
  return fresh;
}

/** Every way into the engine goes through here, so that a store's errors leave it only as blockers. */
export async function inSession<Result>(
  premises: Premises,
  work: (session: Session) => Promise<Result>,
): Promise<Result> {
  using held = new DisposableStack();
  const connections = new Map<string, Connection>();
  const outages = new Map<string, StoreUnavailable>();
  const versions: string[] = [];
  try {
    // Always in one order, so that two sessions never each hold the connection that the other waits for.
    for (const store of postgresStoresOf(premises.inventory).toSorted()) {
      try {
        const [connection, version] = await connect(premises, store);
        connections.set(store, held.use(connection));
        versions.push(`${store} ${version}`);
      } catch (error) {
        if (!(error instanceof StoreUnavailable)) throw error;
        outages.set(store, error);
      }
    }
    const { inventory, stores } = premises;
    return await work({
      inventory,
      stores,
      connections,
      outages,
      ...(await surveyOf(premises, connections, versions.join())),
    });
  } catch (error) {
    throw explained(error, 'reading the stores');
  }
}

export function connectionTo({ connections, outages }: Session, store: string): Connection {
  const connection = connections.get(store);
  if (!connection) throw outages.get(store);
  return connection;
}

export function requireEveryStore({ outages }: Session): void {
  for (const outage of outages.values()) throw outage;
}

export function requireFit(session: Session, findings = faultsOf(session)): void {
  requireEveryStore(session);
  if (findings.length > 0) throw new Blocked(...drift(session.inventory, findings));
}
