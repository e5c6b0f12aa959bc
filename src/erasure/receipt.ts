import { scopeRules, type Declared } from '../inventory/declared.ts';
import type { Inventory } from '../inventory/format.ts';
import { readCounts, type Count, type Measure } from '../stores/postgres/journal.ts';
import { inEachStore } from './journals.ts';
import type { RuleReceipt, ScopeReceipt } from './run.ts';
import type { Premises, Session } from './session.ts';

export function ruleReceipts(rules: readonly Declared[], counts: readonly Count[]): RuleReceipt[] {
  const byKey = Map.groupBy(counts, ({ rule, measure }) => `${rule} ${measure}`);
  return rules.flatMap(({ id, store, table, entry: { action, basis } }) => {
    if (action === 'block' || action === 'undecided') return [];
    const all = (measure: Measure): number[] => (byKey.get(`${id} ${measure}`) ?? []).map(({ count }) => count);
    const read = (measure: Measure): number => all(measure).reduce((sum, count) => sum + count, 0);
    const end = Math.max(0, ...all('retained_until'));
    const until = end ? { retainedUntil: new Date(end * 1000).toISOString() } : {};
    const objects = { objectsPurged: read('purged'), objectsShared: read('shared') };
    return [{ table, store, action, rows: read('rows'), ...objects, ...(basis ? { basis } : {}), ...until }];
  });
}

export function receiptOf(inventory: Inventory, counts: readonly Count[]): ScopeReceipt[] {
  const byScope = Map.groupBy(scopeRules(inventory), ({ scope }) => scope);
  return Object.keys(inventory.scopes).map((name) => ({
    name,
    rules: ruleReceipts(byScope.get(name) ?? [], counts),
  }));
}

export const emptyReceipt = (inventory: Inventory): ScopeReceipt[] => receiptOf(inventory, []);

export async function countsOfExecution({ connections }: Session, executionId: string): Promise<Count[]> {
  return (await Promise.all(connections.values().map((connection) => readCounts(connection, executionId)))).flat();
}

/** What the journals have counted so far. */
export async function readReceipt(premises: Premises, executionId: string): Promise<ScopeReceipt[]> {
  const counts = await inEachStore(premises, 'reading the journal', (connection) =>
    readCounts(connection, executionId),
  );
  return receiptOf(premises.inventory, counts.flat());
}
