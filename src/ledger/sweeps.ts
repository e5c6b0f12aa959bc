import { refreshHolds } from '../cases/held-values.ts';
import { currentSite, findFrozenInventoryId, inventoryById } from '../cases/inventories.ts';
import type { Services } from '../cases/services.ts';
import type { Control, Row } from '../control/control.ts';
import { Refusal } from '../control/refusal.ts';
import { sweep, type Swept } from '../erasure/sweep.ts';
import type { Inventory } from '../inventory/format.ts';
import { compareJournals } from './compare.ts';
import { addChanges, blockersFrom, isOutage, runCheckpoint, storable, type RunBlocker, type Try } from './runs.ts';

export type SweepTotals = Omit<Swept, 'blockers'>;

export const totalsOf = ({ totals }: Row<'Sweep'>): SweepTotals =>
  (totals as SweepTotals | null) ?? { rules: [], undated: [] };

export async function getSweep({ models }: Control, id: string): Promise<Row<'Sweep'>> {
  const row = await models.Sweep.first({ id });
  if (!row) throw new Refusal('not_found');
  return row;
}

export async function listSweeps({ models }: Control): Promise<Row<'Sweep'>[]> {
  return await models.Sweep.orderBy((row) => row.createdAt.desc())
    .limit(100)
    .all();
}

/** The newest inventory's retention rules. */
export async function retentionOf(control: Control): Promise<Required<Pick<Inventory, 'retention'>>> {
  const id = await findFrozenInventoryId(control);
  return { retention: (id ? (await inventoryById(control, id)).retention : undefined) ?? [] };
}

/** With no rule to run, it leaves no record, and the sweep that follows finds nothing to do. */
export async function beginScheduledSweep(control: Control, id: string): Promise<void> {
  if ((await retentionOf(control)).retention.length > 0) await control.call('begin_scheduled_sweep', { sweep: id });
}

async function sweepOnce(
  services: Services,
  row: Row<'Sweep'>,
  attempt: Try,
): Promise<{ blockers: RunBlocker[]; totals?: SweepTotals }> {
  try {
    const site = await currentSite(services);
    // A restore that shows in one store's journal must stop the sweep of the others too.
    await compareJournals(services.control, site, 'raise');
    await refreshHolds(services.control, site);
    const { rules, undated, blockers } = await sweep(site, row.id, runCheckpoint(services.control, attempt));
    return { blockers: storable(blockers), totals: { rules: addChanges(totalsOf(row).rules, rules), undated } };
  } catch (error) {
    return { blockers: blockersFrom(error, attempt) };
  }
}

/** A scheduled sweep waits out an outage, or rows would outlive their age until the next. Staff hear of one at once. */
export async function runSweep(
  services: Services,
  id: string,
  attempt: Try,
): Promise<{ isEnded: boolean; blockers: readonly RunBlocker[] }> {
  const { control } = services;
  const row = await control.models.Sweep.first({ id, status: 'running' });
  if (!row) return { isEnded: true, blockers: [] };
  const { blockers, totals } = await sweepOnce(services, row, attempt);
  const isEnded = row.requestedBy !== null || !blockers.some(isOutage);
  const ending = blockers.length > 0 ? 'failed' : 'completed';
  await control.call('record_sweep', { sweep: id, status: isEnded ? ending : 'running', blockers, totals });
  return { isEnded, blockers };
}
