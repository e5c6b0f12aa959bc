import type { Row } from '../control/control.ts';
import { Blocked } from '../erasure/blocked.ts';
import { emptyReceipt, readReceipt } from '../erasure/receipt.ts';
import type { RuleReceipt, ScopeReceipt } from '../erasure/run.ts';
import type { Inventory } from '../inventory/format.ts';
import { postgresStoresOf } from '../stores/stores.ts';
import { blockersOf, passesByItself } from './blockers.ts';
import { inventoryById, siteOf } from './inventories.ts';
import type { Case } from './read-case.ts';
import type { Services } from './services.ts';

/** From the ledger once the execution is verified, and until then from the stores' journals. */
async function countedReceipt(services: Services, of: Case, execution: Row<'Execution'>): Promise<ScopeReceipt[]> {
  if (execution.verifiedAt) {
    const entries = await services.control.models.LedgerEntry.where({ executionId: execution.id })
      .orderBy((entry) => entry.id.asc())
      .all();
    return entries.map(({ scope, rules }) => ({ name: scope, rules: rules as unknown as RuleReceipt[] }));
  }
  const site = await siteOf(services, execution.inventoryId);
  if (!execution.firstWriteAt) return emptyReceipt(site.inventory);
  // Asking a store that is known to be down would only make the caller wait.
  const outages = blockersOf(of).filter(passesByItself);
  if (outages.length > 0) throw new Blocked({ code: 'store_unavailable', message: outages[0]!.message });
  return readReceipt(site, execution.id);
}

/** With no counts while a store does not answer. `onUnread` hears of that, and may throw. */
export function receiptOf(
  services: Services,
  of: Case,
  execution: Row<'Execution'>,
  onUnread?: (error: Blocked, under: Inventory) => void,
): Promise<ScopeReceipt[]> {
  return countedReceipt(services, of, execution).catch(async (error: unknown) => {
    if (!(error instanceof Blocked)) throw error;
    const inventory = await inventoryById(services.control, execution.inventoryId);
    onUnread?.(error, inventory);
    return emptyReceipt(inventory);
  });
}

function addRules(earlier: readonly RuleReceipt[], later: readonly RuleReceipt[]): RuleReceipt[] {
  const totals = [...later];
  // What is retained or shared is counted afresh by each execution, so the last count stands.
  for (const rule of earlier.filter(({ rows, objectsPurged }) => rows + objectsPurged > 0)) {
    const index = totals.findIndex(
      ({ store, table, action }) => store === rule.store && table === rule.table && action === rule.action,
    );
    const same = totals[index];
    if (!same) totals.push(rule);
    else {
      const rows = same.rows + (rule.action === 'retain' ? 0 : rule.rows);
      totals[index] = { ...same, rows, objectsPurged: same.objectsPurged + rule.objectsPurged };
    }
  }
  return totals;
}

const databasesOf = (inventory: Inventory): Set<string> =>
  new Set(postgresStoresOf(inventory).map((name) => inventory.stores[name]!.env));

/**
 * What all of a case's executions did, scope by scope, and how many of them could not be counted. A completed case's
 * totals are signed, so they wait for a database that is down, unless its last inventory has given that one up.
 */
export async function totalReceipt(
  services: Services,
  of: Case,
): Promise<{ scopes: ScopeReceipt[]; uncountedExecutions: number }> {
  const inUse = databasesOf(await inventoryById(services.control, of.inventoryId));
  let uncountedExecutions = 0;
  const onUnread = (error: Blocked, under: Inventory): void => {
    if (of.stage === 'completed' && databasesOf(under).isSubsetOf(inUse)) throw error;
    uncountedExecutions++;
  };
  const receipts = await Promise.all(of.executions.map((execution) => receiptOf(services, of, execution, onUnread)));
  const totals = new Map<string, RuleReceipt[]>();
  for (const { name, rules } of receipts.flat()) totals.set(name, addRules(totals.get(name) ?? [], rules));
  return { scopes: [...totals].map(([name, rules]) => ({ name, rules })), uncountedExecutions };
}
