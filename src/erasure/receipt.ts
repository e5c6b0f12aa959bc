import { scopeRules, type Declared } from '../inventory/declared.ts';
import type { Inventory } from '../inventory/format.ts';
import { readCounts, type Count, type Measure } from '../stores/postgres/journal.ts';
import { inEachStore } from './journals.ts';
import type { RuleReceipt, ScopeReceipt } from './run.ts';
import type { Premises } from './session.ts';

export function ruleReceipts(
  rules: readonly Declared[],
  counts: readonly Count[],
): (RuleReceipt & { scope: string })[] {
  const byKey = new Map(counts.map(({ rule, measure, count }) => [`${rule} ${measure}`, count]));
  return rules.flatMap(({ id, scope, store, table, entry: { action, basis } }) => {
    if (action === 'block' || action === 'undecided') return [];
    const read = (measure: Measure): number => byKey.get(`${id} ${measure}`) ?? 0;
    const until = read('retained_until')
      ? { retainedUntil: new Date(read('retained_until') * 1000).toISOString() }
      : {};
    const objects = { objectsPurged: read('purged'), objectsShared: read('shared') };
    return [{ scope, table, store, action, rows: read('rows'), ...objects, ...(basis ? { basis } : {}), ...until }];
  });
}

export function receiptOf(inventory: Inventory, counts: readonly Count[]): ScopeReceipt[] {
  const byScope = Map.groupBy(ruleReceipts(scopeRules(inventory), counts), ({ scope }) => scope);
  return Object.keys(inventory.scopes).map((name) => ({
    name,
    rules: (byScope.get(name) ?? []).map(({ scope: _, ...rule }) => rule),
  }));
}

export const emptyReceipt = (inventory: Inventory): ScopeReceipt[] => receiptOf(inventory, []);

/** What the journals have counted so far. */
export async function readReceipt(premises: Premises, executionId: string): Promise<ScopeReceipt[]> {
  const counts = await inEachStore(premises, 'reading the journal', (connection) =>
    readCounts(connection, executionId),
  );
  return receiptOf(premises.inventory, counts.flat());
}
