import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { findFrozenInventoryId, getInventory, inventoryById } from '../../cases/inventories.ts';
import type { Control, Row } from '../../control/control.ts';
import { canonicalText } from '../../inventory/checksum.ts';
import type { RuleEntry } from '../../inventory/format.ts';
import type { InventoryDetail, InventoryList } from '../schemas/inventories.ts';
import { iso, staffNames, type Names } from './common.ts';

export function inventorySummaryView(
  row: Row<'Inventory'>,
  currentId: string | undefined,
  names: Names,
): InventoryList['inventories'][number] {
  const frozenStatus = row.id === currentId ? 'current' : 'superseded';
  return {
    id: row.id,
    checksum: row.checksum,
    status: row.version === null ? 'proposed' : frozenStatus,
    version: row.version,
    proposedBy: names(row.proposedBy),
    proposedAt: iso(row.proposedAt),
    approvedBy: names(row.approvedBy),
    frozenAt: iso(row.frozenAt),
  };
}

type RuleView = InventoryDetail['scopes'][number]['rules'][number];

function ruleViews(rules: readonly RuleEntry[] = [], parent?: RuleView): RuleView[] {
  return rules.flatMap(
    ({ table, store = parent?.store ?? 'app', action, revoke = parent?.revoke ?? false, children }) =>
      [table].flat().flatMap((name) => {
        const view = { table: name, store, action, revoke, depth: parent ? parent.depth + 1 : 0 };
        return [view, ...ruleViews(children, view)];
      }),
  );
}

export async function inventoryDetailView(control: Control, id: string): Promise<InventoryDetail> {
  const row = await getInventory(control, id);
  const inventory = await inventoryById(control, id);
  const baseId = await findFrozenInventoryId(control, row.version ?? undefined);
  const base = baseId === undefined ? undefined : await inventoryById(control, baseId);
  const [before, after] = [base ? canonicalText(base) : '', canonicalText(inventory)];
  const options = { context: 6, headerOptions: FILE_HEADERS_ONLY };
  return {
    ...inventorySummaryView(row, await findFrozenInventoryId(control), await staffNames(control)),
    source: row.source,
    scopes: Object.entries(inventory.scopes).map(([name, { description, rules }]) => ({
      name,
      description,
      rules: ruleViews(rules),
    })),
    outside: inventory.outside ?? [],
    diff: createTwoFilesPatch(
      base?.checksum ?? 'none',
      inventory.checksum,
      before,
      after,
      undefined,
      undefined,
      options,
    ),
  };
}
