import { join } from 'node:path';
import { addApiKey } from '../auth/api-keys.ts';
import { findFrozenInventoryId, inventoryById, proposeInventory } from '../cases/inventories.ts';
import type { Actor } from '../cases/services.ts';
import { openControl } from '../control/control.ts';
import { asOwner, putStaffAsOwner } from '../control/owner.ts';
import { installJournals } from '../erasure/journals.ts';
import type { Inventory } from '../inventory/format.ts';
import type { ApiSettings } from '../settings.ts';
import { Stores } from '../stores/stores.ts';
import { demoStaff, type DemoStaffId } from './demo-staff.ts';
import { keptFile } from './kept-file.ts';

export interface BootstrapOptions {
  readonly dir: string;
  readonly ownerUrl: string;
  readonly settings: ApiSettings;
  readonly inventory: Inventory;
  readonly storeEnv: NodeJS.ProcessEnv;
}

async function addDemoStaff(ownerUrl: string, issuer: string): Promise<(member: DemoStaffId) => Actor> {
  // The demo provider's address follows its port, and its people stay the same.
  await asOwner(ownerUrl, (client) => client.query('UPDATE control.staff SET issuer = $1', [issuer]));
  const ids = new Map<string, string>();
  for (const { id, name, capabilities } of demoStaff) {
    ids.set(id, await putStaffAsOwner(ownerUrl, { issuer, oidcSubject: id, name, capabilities }));
  }
  return (member) => ({ actor: String(ids.get(member)), assurance: 'aal2' });
}

/** Adds the demo staff, has two of them freeze the inventory, and returns an API key. */
export async function bootstrap({ dir, ownerUrl, settings, inventory, storeEnv }: BootstrapOptions): Promise<string> {
  const as = await addDemoStaff(ownerUrl, settings.oidc.issuer);
  await using parts = new AsyncDisposableStack();
  const control = parts.use(await openControl(settings));
  const services = { control, stores: parts.adopt(new Stores(storeEnv), (stores) => stores.close()) };

  const frozenId = await findFrozenInventoryId(control);
  if (!frozenId || (await inventoryById(control, frozenId)).checksum !== inventory.checksum) {
    const id = await proposeInventory(services, as('operator'), inventory.source);
    await installJournals({ inventory, stores: services.stores });
    await control.call('approve_inventory', { ...as('reviewer'), inventory: id, checksum: inventory.checksum });
  }
  return await keptFile(
    join(dir, 'api-key'),
    async () => (await addApiKey(control, as('administrator'), 'Demo application')).secret,
  );
}
