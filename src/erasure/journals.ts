import type { Connection } from '../stores/postgres/connection.ts';
import { awaitBatches, installJournal } from '../stores/postgres/journal.ts';
import { postgresStoresOf } from '../stores/stores.ts';
import { explained } from './failures.ts';
import type { Premises } from './session.ts';

/** For work on the journals alone, which needs no survey. One connection at a time. */
export async function inEachStore<Result>(
  { inventory, stores }: Premises,
  doing: string,
  work: (connection: Connection) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  try {
    for (const store of postgresStoresOf(inventory)) {
      using connection = await stores.connect(inventory, store);
      results.push(await work(connection));
    }
  } catch (error) {
    throw explained(error, doing);
  }
  return results;
}

export async function installJournals(premises: Premises): Promise<void> {
  await inEachStore(premises, 'creating the schema quietus', installJournal);
}

/** Resolves once every batch that began before the call has ended. Any later batch sees a hold committed before it. */
export async function quiesce(premises: Premises): Promise<void> {
  await inEachStore(premises, 'waiting for running batches', awaitBatches);
}
