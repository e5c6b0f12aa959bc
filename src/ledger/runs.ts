import { checkpointOf } from '../cases/run.ts';
import type { Control } from '../control/control.ts';
import { isControlOutage } from '../control/outage.ts';
import { Refusal } from '../control/refusal.ts';
import { Blocked } from '../erasure/blocked.ts';
import type { Checkpoint, RuleReceipt } from '../erasure/run.ts';
import type { Logger } from '../log.ts';
import { restoreMessage } from './status.ts';

/** What stopped a replay or a sweep, without the concerns, which are personal. */
export interface RunBlocker {
  readonly code: string;
  readonly message: string;
}

/** One try at a page of a replay, or at a sweep. */
export interface Try {
  readonly signal: AbortSignal;
  /** An unexpected error now ends the run, since it has outlasted the earlier tries. */
  readonly isLast: boolean;
  readonly log: Logger;
}

export function storable(blockers: readonly RunBlocker[]): RunBlocker[] {
  return [...new Map(blockers.map(({ code, message }) => [message, { code, message }])).values()];
}

export const isOutage = ({ code }: RunBlocker): boolean => code === 'store_unavailable';

export function runCheckpoint(control: Control, { signal }: Try): Checkpoint {
  const checkpoint = checkpointOf(control);
  return async (journalled) => {
    signal.throwIfAborted();
    return checkpoint(journalled);
  };
}

/** What to record of an error. It throws those that are not yet worth recording. */
export function blockersFrom(error: unknown, { signal, isLast, log }: Try): RunBlocker[] {
  signal.throwIfAborted();
  if (error instanceof Blocked) return storable(error.blockers);
  if (error instanceof Refusal && error.code === 'control_restored')
    return [{ code: error.code, message: restoreMessage }];
  if (!isLast || isControlOutage(error)) throw error;
  log.error({ err: error }, 'A replay or a sweep has failed');
  return [{ code: 'internal_error', message: "It keeps failing with an unexpected error. The worker's log has it." }];
}

/** One line for each table and action that changed anything. */
export function addChanges(...receipts: (readonly RuleReceipt[])[]): RuleReceipt[] {
  const changes = receipts.flat().filter(({ rows, objectsPurged }) => rows + objectsPurged > 0);
  const groups = Map.groupBy(changes, ({ store, table, action }) => JSON.stringify([store, table, action]));
  return Array.from(groups.values(), (same) =>
    same.reduce((sum, { rows, objectsPurged }) => ({
      ...sum,
      rows: sum.rows + rows,
      objectsPurged: sum.objectsPurged + objectsPurged,
    })),
  );
}

/** The replays and sweeps that staff asked for, and whose workflows should be running. */
export async function requestedRuns({ models }: Control): Promise<{ replayIds: string[]; sweepIds: string[] }> {
  const replays = await models.Replay.select('id').where({ status: 'running' }).all();
  const sweeps = await models.Sweep.select('id')
    .where({ status: 'running' })
    .where((sweep) => sweep.requestedBy.isNotNull())
    .all();
  return { replayIds: replays.map(({ id }) => id), sweepIds: sweeps.map(({ id }) => id) };
}
