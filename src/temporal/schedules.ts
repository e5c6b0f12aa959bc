import { ScheduleAlreadyRunning } from '@temporalio/client';
import type { Dispatcher } from './dispatcher.ts';

// A run is cut off at its time-out, so one that is stuck cannot silence the later ones.
const schedules = [{ workflowType: 'reconcile', every: '30 seconds', timeout: '10 minutes' }] as const;

/** Every worker calls this at its start, so a Schedule that someone deleted comes back. */
export async function ensureSchedules({ client, taskQueue }: Dispatcher): Promise<void> {
  for (const { workflowType, every, timeout } of schedules) {
    const scheduleId = `${taskQueue}-${workflowType}`;
    await client.schedule
      .create({
        scheduleId,
        spec: { intervals: [{ every }] },
        action: { type: 'startWorkflow', workflowType, taskQueue, workflowExecutionTimeout: timeout },
        policies: { overlap: 'SKIP', catchupWindow: '1 minute' },
      })
      .catch((error: unknown) => {
        if (!(error instanceof ScheduleAlreadyRunning)) throw error;
      });
  }
}
