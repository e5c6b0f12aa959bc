import type { Control, Row } from '../control/control.ts';
import { Refusal } from '../control/refusal.ts';
import { checkInventory } from '../erasure/check.ts';
import type { Site } from '../erasure/run.ts';
import type { Inventory } from '../inventory/format.ts';
import { parseInventory } from '../inventory/parse.ts';
import { InvalidInventory } from '../inventory/problem.ts';
import type { Actor, Services } from './services.ts';

// An inventory's source never changes, and its ID is never reused.
const parsed = new Map<string, Inventory>();

export async function inventoryById({ models }: Control, id: string): Promise<Inventory> {
  const known = parsed.get(id);
  if (known) return known;
  const row = await models.Inventory.select('source').first({ id });
  if (!row) throw new Refusal('not_found');
  return parsed.getOrInsertComputed(id, () => parseInventory(row.source));
}

/** The newest frozen inventory, or the newest before a version. */
export async function findFrozenInventoryId({ models }: Control, before = 2 ** 31 - 1): Promise<string | undefined> {
  const row = await models.Inventory.select('id')
    .where((inventory) => inventory.version.lt(before))
    .orderBy((inventory) => inventory.version.desc())
    .first();
  return row?.id;
}

export async function currentInventoryId(control: Control): Promise<string> {
  const id = await findFrozenInventoryId(control);
  if (!id) throw new Refusal('no_inventory');
  return id;
}

export async function siteOf({ control, stores }: Services, inventoryId: string): Promise<Site> {
  const markKey = control.keys.digest('marks').toString('hex');
  return { inventory: await inventoryById(control, inventoryId), stores, markKey };
}

export async function currentSite(services: Services): Promise<Site> {
  return siteOf(services, await currentInventoryId(services.control));
}

export async function listInventories({ models }: Control): Promise<Row<'Inventory'>[]> {
  return await models.Inventory.orderBy((inventory) => inventory.proposedAt.desc())
    .limit(100)
    .all();
}

export async function getInventory({ models }: Control, id: string): Promise<Row<'Inventory'>> {
  const row = await models.Inventory.first({ id });
  if (!row) throw new Refusal('not_found');
  return row;
}

/** Only an inventory that passes its check against the stores can be proposed. Returns its ID. */
export async function proposeInventory({ control, stores }: Services, by: Actor, source: string): Promise<string> {
  const inventory = parseInventory(source);
  const errors = (await checkInventory({ inventory, stores })).filter(({ severity }) => severity === 'error');
  if (errors.length > 0) throw new InvalidInventory(errors);
  const { checksum, scopes } = inventory;
  return control.call('propose_inventory', { ...by, checksum, source, scopes: Object.keys(scopes) });
}
