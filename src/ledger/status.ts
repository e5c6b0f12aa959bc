import { findFrozenInventoryId, siteOf } from '../cases/inventories.ts';
import type { Services } from '../cases/services.ts';
import type { Control } from '../control/control.ts';
import { refusalCodes } from '../control/refusal-codes.ts';
import { sweepIntervalMs } from '../erasure/sweep.ts';
import type { Logger } from '../log.ts';
import { compareJournals, type Comparison } from './compare.ts';

export interface StoreState {
  readonly name: string;
  readonly state: 'current' | 'needs_replay' | 'unavailable';
  readonly behind: number;
  readonly message: string | null;
}

export interface ControlRestore {
  readonly id: string;
  readonly detectedAt: Date;
  readonly newestLostAt: Date;
  readonly message: string;
}

export interface LedgerStatus {
  readonly ok: boolean;
  readonly executions: number;
  readonly stores: readonly StoreState[];
  readonly controlRestore: ControlRestore | null;
  readonly lastSweepAt: Date | null;
  readonly sweepIntervalMs: number | null;
}

export const restoreMessage = refusalCodes.control_restored.slice(1).join(' ');

function stateOf(comparison: Comparison): StoreState {
  const { store: name } = comparison;
  if ('blockers' in comparison)
    return {
      name,
      state: 'unavailable',
      behind: 0,
      message: comparison.blockers.map(({ message }) => message).join(' '),
    };
  const { behind } = comparison;
  if (behind === 0) return { name, state: 'current', behind, message: null };
  const message = `The store ${name} needs a replay: its journal lacks up to ${behind.toLocaleString('en')} of the ledger's executions, so erased people may be back. Run \`quietus replay --wait\`.`;
  return { name, state: 'needs_replay', behind, message };
}

async function unacknowledgedRestore({ models }: Control): Promise<ControlRestore | null> {
  const row = await models.ControlRestore.first({ acknowledgedAt: null });
  if (!row) return null;
  // An execution's ID begins with the millisecond of its creation.
  const newestLostAt = new Date(Number.parseInt(row.newestLost.replaceAll('-', '').slice(0, 12), 16));
  return { id: row.id, detectedAt: row.detectedAt, newestLostAt, message: restoreMessage };
}

export async function ledgerHead({ models }: Control): Promise<number> {
  const row = await models.Execution.select('position')
    .where((execution) => execution.position.isNotNull())
    .orderBy((execution) => execution.position.desc())
    .first();
  return row?.position ?? 0;
}

async function lastSweepAt({ models }: Control): Promise<Date | null> {
  const row = await models.Sweep.select('finishedAt')
    .where({ status: 'completed' })
    .orderBy((sweep) => sweep.finishedAt.desc())
    .first();
  return row?.finishedAt ?? null;
}

/** Reads the stores' journals now. Its cost does not grow with the ledger. */
export async function ledgerStatus(services: Services, mode: 'read' | 'raise' = 'read'): Promise<LedgerStatus> {
  const { control } = services;
  const inventoryId = await findFrozenInventoryId(control);
  const site = inventoryId ? await siteOf(services, inventoryId) : undefined;
  const stores = site ? (await compareJournals(control, site, mode)).map(stateOf) : [];
  const [controlRestore, executions, sweptAt] = await Promise.all([
    unacknowledgedRestore(control),
    ledgerHead(control),
    lastSweepAt(control),
  ]);
  return {
    ok: !controlRestore && stores.every(({ state }) => state === 'current'),
    executions,
    stores,
    controlRestore,
    lastSweepAt: sweptAt,
    sweepIntervalMs: site?.inventory.retention?.length ? sweepIntervalMs(site.inventory) : null,
  };
}

/** A worker's regular look. It keeps the watermarks close behind the ledger, and logs whatever is wrong. */
export async function watchLedger(services: Services, log: Logger): Promise<void> {
  const { stores, controlRestore } = await ledgerStatus(services, 'raise');
  if (controlRestore) log.error({ restoreId: controlRestore.id }, controlRestore.message);
  for (const { name, state, behind, message } of stores)
    if (message) log[state === 'needs_replay' ? 'error' : 'warn']({ store: name, state, behind }, message);
}
