import { ScheduleAlreadyRunning, ScheduleNotFoundError, type ScheduleOptions } from '@temporalio/client';
import type { Control } from '../control/control.ts';
import { sweepIntervalMs } from '../erasure/sweep.ts';
import { retentionOf } from '../ledger/sweeps.ts';
import type { Dispatcher } from './dispatcher.ts';

interface Timing extends Pick<ScheduleOptions, 'policies'> {
  readonly everyMs: number;
  readonly timeoutMs?: number;
}

const [minuteMs, hourMs] = [60_000, 3_600_000];

// A run that is stuck cannot silence the later ones: it is cut off at its time-out, or by the next.
const reconciling: Timing = {
  everyMs: minuteMs / 2,
  timeoutMs: 10 * minuteMs,
  policies: { overlap: 'SKIP', catchupWindow: minuteMs },
};
const takingOver = (everyMs: number): Timing => ({
  everyMs,
  policies: { overlap: 'TERMINATE_OTHER', catchupWindow: everyMs },
});

const scheduleIdOf = ({ taskQueue }: Dispatcher, workflowType: string): string => `${taskQueue}-${workflowType}`;

async function create(dispatcher: Dispatcher, workflowType: string, timing: Timing): Promise<void> {
  const { client, taskQueue } = dispatcher;
  await client.schedule
    .create({
      scheduleId: scheduleIdOf(dispatcher, workflowType),
      spec: { intervals: [{ every: timing.everyMs }] },
      action: { type: 'startWorkflow', workflowType, taskQueue, workflowExecutionTimeout: timing.timeoutMs },
      policies: timing.policies,
    })
    .catch((error: unknown) => {
      if (!(error instanceof ScheduleAlreadyRunning)) throw error;
    });
}

/** Keeps the sweeps' Schedule at the interval that the newest inventory needs. */
export async function followRetention(control: Control, dispatcher: Dispatcher): Promise<void> {
  const timing = takingOver(sweepIntervalMs(await retentionOf(control)));
  const handle = dispatcher.client.schedule.getHandle(scheduleIdOf(dispatcher, 'sweepRetention'));
  try {
    if ((await handle.describe()).spec.intervals?.[0]?.every === timing.everyMs) return;
    await handle.update((was) => ({
      ...was,
      spec: { intervals: [{ every: timing.everyMs }] },
      policies: timing.policies,
    }));
    // Rows that are due under the new rules must not wait a whole interval.
    await handle.trigger('TERMINATE_OTHER');
  } catch (error) {
    if (!(error instanceof ScheduleNotFoundError)) throw error;
    await create(dispatcher, 'sweepRetention', timing);
  }
}

/** Every worker calls this at its start, so a Schedule that someone deleted comes back. */
export async function ensureSchedules(control: Control, dispatcher: Dispatcher): Promise<void> {
  const sweeping = takingOver(sweepIntervalMs(await retentionOf(control)));
  // In turn: a failure closes the connection, and a call that was still retrying on it would crash the process.
  await create(dispatcher, 'reconcile', reconciling);
  await create(dispatcher, 'findLateWrites', takingOver(24 * hourMs));
  await create(dispatcher, 'sweepRetention', sweeping);
}
