import { Refusal } from '../control/refusal.ts';
import { checkInventory } from '../erasure/check.ts';
import { inSession, requireEveryStore } from '../erasure/session.ts';
import { describeInventory, type Section } from '../inventory/describe.ts';
import { currentSite } from './inventories.ts';
import type { Services } from './services.ts';

/** Refuses while the frozen inventory fails its check, since the text would then promise what does not happen. */
export async function currentDescription(
  services: Services,
): Promise<{ inventoryChecksum: string; sections: Section[] }> {
  const site = await currentSite(services);
  await inSession(site, async (session) => requireEveryStore(session));
  const errors = (await checkInventory(site)).filter(({ severity }) => severity === 'error');
  if (errors.length > 0) {
    const causes = errors.slice(0, 5).map(({ message }) => message);
    throw new Refusal('inventory_drift', { detail: ['The frozen inventory fails its check.', ...causes].join('\n') });
  }
  return { inventoryChecksum: site.inventory.checksum, sections: describeInventory(site.inventory) };
}
