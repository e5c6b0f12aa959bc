import type { Row } from '../control/control.ts';
import { Blocked } from '../erasure/blocked.ts';
import { emptyReceipt, readReceipt } from '../erasure/receipt.ts';
import type { RuleReceipt, ScopeReceipt } from '../erasure/run.ts';
import { blockersOf, passesByItself } from './blockers.ts';
import { siteOf } from './inventories.ts';
import type { Case } from './read-case.ts';
import type { Services } from './services.ts';

/** From the ledger once the execution is verified, and until then from the stores' journals, while they answer. */
export async function receiptOf(services: Services, of: Case, execution: Row<'Execution'>): Promise<ScopeReceipt[]> {
  if (execution.verifiedAt) {
    const entries = await services.control.models.LedgerEntry.where({ executionId: execution.id })
      .orderBy((entry) => entry.id.asc())
      .all();
    return entries.map(({ scope, rules }) => ({ name: scope, rules: rules as unknown as RuleReceipt[] }));
  }
  const site = await siteOf(services, execution.inventoryId);
  if (!execution.firstWriteAt || blockersOf(of).some(passesByItself)) return emptyReceipt(site.inventory);
  return readReceipt(site, execution.id).catch((error: unknown) => {
    if (error instanceof Blocked) return emptyReceipt(site.inventory);
    throw error;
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

/** What all of a case's executions did, scope by scope. */
export async function totalReceipt(services: Services, of: Case): Promise<ScopeReceipt[]> {
  const receipts = await Promise.all(of.executions.map((execution) => receiptOf(services, of, execution)));
  const totals = new Map<string, RuleReceipt[]>();
  for (const { name, rules } of receipts.flat()) totals.set(name, addRules(totals.get(name) ?? [], rules));
  return [...totals].map(([name, rules]) => ({ name, rules }));
}
