import {
  ActivityFailure,
  ApplicationFailure,
  CancellationScope,
  condition,
  isCancellation,
  proxyActivities,
  proxyLocalActivities,
  workflowInfo,
} from '@temporalio/workflow';
import type { Activities } from '../activities/index.ts';
import { smallStepsQueueOf } from './queues.ts';

interface Options {
  /** It should take well under a second, so it is first tried as a local activity. */
  readonly small: boolean;
  /** Gives up a long activity, or the wait for its next retry, once this is true. */
  readonly unless?: () => boolean;
}

/** The work in hand has ended early, and the control database knows what comes next. */
export function isStop(error: unknown): boolean {
  const cause = error instanceof ActivityFailure ? error.cause : error;
  return cause instanceof ApplicationFailure && cause.type === 'Stopped';
}

/** Runs one activity until it succeeds or is stopped. The server's retries add nothing to the history. */
export async function perform<T>(
  summary: string,
  { small, unless }: Options,
  call: (activities: Activities) => Promise<T>,
): Promise<T> {
  if (small) {
    try {
      return await call(
        proxyLocalActivities<Activities>({ summary, startToCloseTimeout: '8 seconds', retry: { maximumAttempts: 1 } }),
      );
    } catch (error) {
      if (isStop(error) || isCancellation(error)) throw error;
    }
  }
  const activities = proxyActivities<Activities>({
    summary,
    taskQueue: small ? smallStepsQueueOf(workflowInfo().taskQueue) : undefined,
    startToCloseTimeout: '7 days',
    heartbeatTimeout: '20 seconds',
    cancellationType: 'TRY_CANCEL',
    retry: { initialInterval: '1 second', maximumInterval: '30 seconds' },
  });
  return unless ? interruptible(() => call(activities), unless) : call(activities);
}

async function interruptible<T>(work: () => Promise<T>, unless: () => boolean): Promise<T> {
  const scope = new CancellationScope();
  let hasEnded = false;
  const result = scope.run(work);
  const end = (): boolean => (hasEnded = true);
  void result.then(end, end);
  await condition(() => hasEnded || unless());
  if (hasEnded) return result;
  scope.cancel();
  throw ApplicationFailure.nonRetryable('The case has changed.', 'Stopped');
}
