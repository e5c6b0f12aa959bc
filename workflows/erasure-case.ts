import { continueAsNew, setCurrentDetails, workflowInfo } from '@temporalio/workflow';
import type { Activities, ExecutionRef, Move, Step, Verb } from '../activities/index.ts';
import { openInbox, type Inbox } from './inbox.ts';
import { isStop, perform } from './perform.ts';

const maxHistoryEvents = 500;
const maxTimerMs = 30 * 24 * 3600_000;

/** One case, from its request to its end. The control database is the truth, so a fresh run can take over anywhere. */
export async function erasureCase(caseId: string): Promise<void> {
  const inbox = openInbox(caseId);
  while (workflowInfo().historyLength < maxHistoryEvents && !workflowInfo().continueAsNewSuggested) {
    inbox.clear();
    const move = await perform('See where the case stands', { small: true }, (activities) =>
      activities.nextMove(caseId),
    );
    if (move.to === 'end') return inbox.drain();
    try {
      await make(move, caseId, inbox);
    } catch (error) {
      if (!isStop(error)) throw error;
    }
  }
  await inbox.drain();
  await continueAsNew<typeof erasureCase>(caseId);
}

async function make(move: Exclude<Move, { to: 'end' }>, caseId: string, inbox: Inbox): Promise<void> {
  if (move.to === 'wait') {
    setCurrentDetails(`The case is ${move.status.replace('_', ' ')}.`);
    return inbox.wait();
  }
  const execution = executionOf({ caseId, executionId: move.executionId }, inbox);
  switch (move.to) {
    case 'schedule':
      await execution.captureEarly();
      setCurrentDetails(`The case is scheduled for ${move.notBefore}.`);
      // The database's clock decides, so the floor keeps a small difference from becoming a busy loop.
      return inbox.wait(Math.min(Math.max(Date.parse(move.notBefore) - Date.now(), 500), maxTimerMs));
    case 'execute':
      return execute(execution);
    case 'read_again':
      return execution.readAfterCompletion();
  }
}

async function execute(execution: Execution): Promise<void> {
  let plan = await execution.captureAndPlan();
  await execution.run('Revoke', plan.revoke);
  await execution.recordRevocation();
  // Until the revocation, the person could still add identifiers.
  if (plan.revoke.length > 0) plan = await execution.captureAndPlan();
  await execution.run('Erase', plan.erase);

  const small = plan.erase.every((step) => step.small);
  for (let pass = 1; ; pass++) {
    const again = await execution.verify(pass, small);
    if (again.length === 0) return;
    await execution.run('Erase again', again);
  }
}

interface Execution {
  captureEarly(): Promise<void>;
  captureAndPlan(): ReturnType<Activities['planExecution']>;
  run(verb: Verb, steps: readonly Step[]): Promise<void>;
  recordRevocation(): Promise<void>;
  verify(pass: number, small: boolean): Promise<readonly Step[]>;
  readAfterCompletion(): Promise<void>;
}

function executionOf(ref: ExecutionRef, inbox: Inbox): Execution {
  const act = <T>(summary: string, small: boolean, call: (activities: Activities) => Promise<T>): Promise<T> => {
    setCurrentDetails(summary);
    return perform(summary, { small, unless: inbox.hasNews }, call);
  };
  return {
    captureEarly: () => act('Capture identifiers', true, (a) => a.captureEarly(ref)),
    captureAndPlan: () => act('Capture identifiers and plan', true, (a) => a.planExecution(ref)),
    async run(verb, steps) {
      for (const step of steps) {
        const name = `${verb} ${step.scope}` as const;
        await act(`${name}: ${step.summary}`.slice(0, 200), step.small, (a) => a[name]!(ref, step));
      }
    },
    recordRevocation: () => act('Acknowledge the request', true, (a) => a.recordRevocation(ref)),
    verify: (pass, small) => act(`Read every scope back (pass ${pass})`, small, (a) => a.verifyExecution(ref, pass)),
    readAfterCompletion: () => act('Look for late writes', true, (a) => a.readAfterCompletion(ref)),
  };
}
