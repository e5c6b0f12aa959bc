import { ApplicationFailure, CancelledFailure, Context } from '@temporalio/activity';
import { CaseBlocked } from '../src/cases/attempt.ts';
import { Stopped } from '../src/cases/run.ts';
import { Refusal } from '../src/control/refusal.ts';
import { isControlOutage } from '../src/control/outage.ts';
import type { Logger } from '../src/log.ts';
import { activitySeconds } from '../src/operations/metrics.ts';

const heartbeatMs = 3000;

// An error that outlasts this many tries is a fault, not a hiccup.
export const attemptsBeforeBlocking = 6;

/** Failures are kept in Temporal's history, so they hold a code and never the error's own words. */
function failureOf(error: unknown, log: Logger): Error {
  const { cancellationDetails, cancellationSignal } = Context.current();
  // Reported as cancelled, a local activity would take its workflow with it.
  if (cancellationDetails?.workerShutdown) return ApplicationFailure.retryable('The worker stopped.', 'WorkerStopped');
  if (cancellationSignal.aborted) return new CancelledFailure('Cancelled');
  if (isControlOutage(error)) return ApplicationFailure.retryable('The control database does not answer.', 'Outage');
  if (error instanceof CaseBlocked && error.passesByItself)
    return ApplicationFailure.retryable(error.message, 'Outage');
  // A restore of the control database can take a case away from under its workflow.
  const isLost = error instanceof Refusal && error.code === 'case_not_found';
  if (error instanceof CaseBlocked || error instanceof Stopped || isLost) {
    return ApplicationFailure.create({
      message: error.message,
      type: 'Stopped',
      nonRetryable: true,
      category: 'BENIGN',
    });
  }
  const { activityType, workflowExecution } = Context.current().info;
  log.error({ err: error, caseId: workflowExecution?.workflowId, activityType }, 'An activity failed');
  return ApplicationFailure.retryable("An unexpected error. The worker's log has it.", 'Unexpected');
}

/** Heartbeats on a timer, since a single statement can outlast the heartbeat time-out. */
export async function asActivity<T>(log: Logger, work: () => Promise<T>): Promise<T> {
  const context = Context.current();
  const heartbeat = context.info.isLocal ? undefined : setInterval(() => context.heartbeat(), heartbeatMs);
  const { activityType: activity, workflowType, workflowExecution } = context.info;
  const end = activitySeconds.startTimer({ activity });
  let outcome = 'Done';
  try {
    return await work();
  } catch (error) {
    const failure = failureOf(error, log);
    outcome = (failure instanceof ApplicationFailure && failure.type) || 'Cancelled';
    throw failure;
  } finally {
    clearInterval(heartbeat);
    const ms = Math.round(end({ outcome }) * 1000);
    if (workflowType === 'erasureCase')
      log.info({ caseId: workflowExecution?.workflowId, activity, outcome, ms }, 'Ran a step');
  }
}
