import { proxyActivities } from '@temporalio/workflow';
import type { Activities } from '../activities/index.ts';

// The next run is the retry.
const { reconcileCases } = proxyActivities<Activities>({
  startToCloseTimeout: '10 minutes',
  heartbeatTimeout: '20 seconds',
  retry: { maximumAttempts: 1 },
  summary: 'Deliver what was dropped, and restart lost workflows',
});

/** Runs on a Schedule. */
export async function reconcile(): Promise<void> {
  await reconcileCases();
}
