import { uuid4 } from '@temporalio/workflow';
import { perform } from './perform.ts';

/** Staff's request has been recorded, and brings its ID. The Schedule's brings none. */
export async function sweepRetention(requestedId?: string): Promise<void> {
  const sweepId = requestedId ?? uuid4();
  if (!requestedId)
    await perform('Record the sweep', { small: true }, (activities) => activities.beginScheduledSweep(sweepId));
  await perform('Run the retention rules', { small: false }, (activities) => activities.runSweep(sweepId));
}
