import type { InventoryDetail, InventoryList } from '../api/schemas/inventories.ts';
import { path, request } from './client.ts';
import { readText } from './files.ts';
import { day, paragraphs, print, table, type Output } from './output.ts';

function printInventory(output: Output, inventory: InventoryDetail): void {
  const { id, status, checksum } = inventory;
  const next = `A second person freezes it with: quietus inventory approve ${id} --checksum ${checksum}`;
  print(
    output,
    inventory,
    paragraphs(inventory.diff.trimEnd(), `Inventory ${id} is ${status}.`, status === 'proposed' && next),
  );
}

export async function list(output: Output): Promise<void> {
  const answer = await request<InventoryList>('operator', '/admin/inventories');
  const rows = answer.inventories.map(({ id, status, checksum, proposedAt, proposedBy, approvedBy }) => [
    id,
    status,
    checksum.slice(0, 12),
    day(proposedAt),
    proposedBy.name,
    approvedBy?.name ?? '',
  ]);
  print(output, answer, table([['INVENTORY', 'STATUS', 'CHECKSUM', 'PROPOSED', 'BY', 'APPROVED BY'], ...rows]));
}

export async function propose(file: string, output: Output): Promise<void> {
  printInventory(output, await request('operator', '/admin/inventories', { source: await readText(file) }));
}

export async function diff(id: string, output: Output): Promise<void> {
  printInventory(output, await request('reviewer', path`/admin/inventories/${id}`));
}

export async function approve(id: string, options: Output & { checksum: string }): Promise<void> {
  const frozen = await request<InventoryDetail>('reviewer', path`/admin/inventories/${id}/approve`, {
    checksum: options.checksum,
  });
  print(options, frozen, `Inventory ${id} is frozen, as version ${frozen.version}.`);
}
