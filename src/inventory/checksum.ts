import { hash } from 'node:crypto';
import { stringify } from 'yaml';
import { inventoryFormat, type InventoryFile } from './format.ts';

const byText = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);

/** Keys and lists are sorted, since their order means nothing. Only a list that `set` writes keeps its order. */
function canonical(node: unknown, withinSet = false): unknown {
  if (Array.isArray(node)) {
    const items = node.map((item) => canonical(item, withinSet));
    return withinSet ? items : items.toSorted((a, b) => byText(JSON.stringify(a), JSON.stringify(b)));
  }
  if (withinSet && (typeof node === 'number' || typeof node === 'boolean')) return String(node);
  if (node === null || typeof node !== 'object') return node;
  // The table comes first, so that a sorted list of rules reads, and diffs, by table.
  const entries = Object.entries(node).toSorted(
    ([a], [b]) => Number(b === 'table') - Number(a === 'table') || byText(a, b),
  );
  return Object.fromEntries(entries.map(([key, value]) => [key, canonical(value, withinSet || key === 'set')]));
}

function meaning(file: InventoryFile): unknown {
  return canonical(Object.fromEntries(inventoryFormat.keyof().options.map((key) => [key, file[key]])));
}

export function digestOf(node: unknown): string {
  return hash('sha256', JSON.stringify(canonical(node)));
}

export function checksumOf(file: InventoryFile): string {
  return hash('sha256', JSON.stringify(meaning(file)));
}

/** The meaning as YAML, in a fixed order: two inventories differ here exactly where they differ in effect. */
export function canonicalText(file: InventoryFile): string {
  return stringify(meaning(file), { aliasDuplicateObjects: false, lineWidth: 0 });
}
