import { Context } from '@temporalio/activity';
import { attempt, CaseBlocked, type ExecutionRef } from '../src/cases/attempt.ts';
import { setBlockers } from '../src/cases/blockers.ts';
import * as execute from '../src/cases/execute.ts';
import { Stopped, type Access } from '../src/cases/run.ts';
import type { Services } from '../src/cases/services.ts';
import { isControlOutage } from '../src/control/outage.ts';
import { runStep } from '../src/erasure/execution.ts';
import type { Run, Step } from '../src/erasure/run.ts';
import { settleReview } from '../src/handling/reviews.ts';
import type { Logger } from '../src/log.ts';
import type { Dispatcher } from '../src/temporal/dispatcher.ts';
import { reconcileCases, type Reconciled } from '../src/temporal/reconcile.ts';
import { asActivity, attemptsBeforeBlocking } from './adapt.ts';
import { ledgerActivities, type LedgerActivities } from './ledger.ts';

export type { ExecutionRef, Step };
export type Move = execute.Move;
export type Verb = 'Revoke' | 'Erase' | 'Erase again';

type RunStep = (ref: ExecutionRef, step: Step) => Promise<void>;

export interface Activities extends LedgerActivities {
  nextMove(caseId: string): Promise<Move>;
  captureEarly(ref: ExecutionRef): Promise<void>;
  planExecution(ref: ExecutionRef): Promise<execute.Plan>;
  /** A step is named for its scope, since Temporal Web's timeline shows no more of a local activity than its name. */
  [step: `${Verb} ${string}`]: RunStep;
  /** Temporal gives it every activity that has no function of its own. */
  default: RunStep;
  recordRevocation(ref: ExecutionRef): Promise<void>;
  verifyExecution(ref: ExecutionRef, pass: number): Promise<readonly Step[]>;
  settleReview(caseId: string, attemptId: string): Promise<string>;
  readAfterCompletion(ref: ExecutionRef): Promise<void>;
  reconcileCases(): Promise<Reconciled>;
}

export function createActivities(services: Services, dispatcher: Dispatcher, log: Logger): Activities {
  const { control } = services;
  const tryOnce = <T>(ref: ExecutionRef, access: Access, work: (run: Run) => Promise<T>): Promise<T> =>
    attempt(services, { ...ref, access, signal: Context.current().cancellationSignal }, work);

  const onExecution = <T>(ref: ExecutionRef, access: Access, work: (run: Run) => Promise<T>): Promise<T> =>
    asActivity(log, () => tryOnce(ref, access, work).catch((error: unknown) => showFault(services, ref, error)));

  return {
    ...ledgerActivities(services, dispatcher, log),
    nextMove: (caseId) => asActivity(log, () => control.call('next_move', { case: caseId })),
    captureEarly: (ref) => onExecution(ref, 'inspect', execute.captureEarly),
    planExecution: (ref) =>
      onExecution(ref, 'read', (run) => execute.planExecution(control, run, (work) => tryOnce(ref, 'write', work))),
    async default(ref, step) {
      const { activityType } = Context.current().info;
      // It may come from a newer release's workflow, and the retry can find a worker of that release.
      if (!/^(Revoke|Erase) /.test(activityType)) throw new Error(`This worker has no activity ${activityType}.`);
      await onExecution(ref, 'write', (run) => runStep(run, step));
    },
    recordRevocation: (ref) => asActivity(log, () => execute.recordRevocation(control, ref)),
    verifyExecution: (ref, pass) => onExecution(ref, 'read', (run) => execute.verifyExecution(control, run, pass)),
    settleReview: (caseId, attemptId) => asActivity(log, () => settleReview(services, caseId, attemptId)),
    readAfterCompletion: (ref) =>
      asActivity(log, async () => {
        const followUp = await execute.readAfterCompletion(services, ref.caseId);
        if (followUp) await dispatcher.start(followUp);
      }),
    reconcileCases: () => asActivity(log, () => reconcileCases(control, dispatcher)),
  };
}

/** Without this, a case that meets a bug would retry for ever, and show as merely slow. */
async function showFault({ control }: Services, { caseId, executionId }: ExecutionRef, error: unknown): Promise<never> {
  const { info, cancellationSignal } = Context.current();
  const isExpected =
    error instanceof CaseBlocked || error instanceof Stopped || isControlOutage(error) || cancellationSignal.aborted;
  if (!isExpected && info.attempt >= attemptsBeforeBlocking) {
    const message = `The step ${info.activityType} keeps failing with an unexpected error.`;
    await setBlockers(control, { id: caseId, executionId }, [{ code: 'internal_error', message }]);
  }
  throw error;
}
