import { Blocked } from '../erasure/blocked.ts';
import { inSession, requireEveryStore, type Premises } from '../erasure/session.ts';
import { lookUp } from '../erasure/subject.ts';
import { readInventory } from '../inventory/parse.ts';
import { Stores } from '../stores/stores.ts';

/** Runs a command that reads one subject straight from the stores. `work` gets the key as the account's row spells it. */
export async function withSubject<Result>(
  file: string,
  spelling: string,
  work: (premises: Premises, key: string) => Promise<Result>,
): Promise<Result> {
  const premises = { inventory: await readInventory(file), stores: new Stores(process.env) };
  try {
    const subject = await inSession(premises, (session) => {
      requireEveryStore(session);
      return lookUp(session, spelling);
    });
    const { table, key } = premises.inventory.subject;
    if (!subject) throw new Error(`No row of ${table} has this ${key}.`);
    return await work(premises, subject.key);
  } catch (error) {
    // Unlike a case, a command does not try again.
    throw error instanceof Blocked ? new Error(error.message.replace(' Quietus keeps trying.', '')) : error;
  } finally {
    await premises.stores.close();
  }
}
