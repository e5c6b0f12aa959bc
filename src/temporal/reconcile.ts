import pMap from 'p-map';
import { undelivered, watchedCaseIds } from '../cases/undelivered.ts';
import type { Control } from '../control/control.ts';
import { requestedRuns } from '../ledger/runs.ts';
import type { Dispatcher } from './dispatcher.ts';

const concurrency = 4;

export interface Reconciled {
  readonly woken: number;
  readonly reviews: number;
  readonly restarted: number;
}

/** Temporal's listing lags, which is harmless: starting a workflow that is running changes nothing. */
async function casesWithoutWorkflow(control: Control, { client }: Dispatcher): Promise<string[]> {
  const lost = new Set(await Array.fromAsync(watchedCaseIds(control)));
  if (lost.size === 0) return [];
  const query = "WorkflowType = 'erasureCase' AND ExecutionStatus = 'Running'";
  for await (const { workflowId } of client.workflow.list({ query, pageSize: 1000 })) lost.delete(workflowId);
  return [...lost];
}

/** Delivers whatever a crash or an outage dropped, and restarts the workflows of open cases, replays and sweeps that have none. */
export async function reconcileCases(control: Control, dispatcher: Dispatcher): Promise<Reconciled> {
  const { caseIds, attempts } = await undelivered(control);
  await pMap(attempts, ({ id, caseId }) => dispatcher.review(caseId, id), { concurrency });
  await pMap(caseIds, (caseId) => dispatcher.wake(caseId), { concurrency });
  const lost = await casesWithoutWorkflow(control, dispatcher);
  await pMap(lost, (caseId) => dispatcher.start(caseId), { concurrency });
  const { replayIds, sweepIds } = await requestedRuns(control);
  await pMap(replayIds, (id) => dispatcher.start(id, 'replayLedger'), { concurrency });
  await pMap(sweepIds, (id) => dispatcher.start(id, 'sweepRetention'), { concurrency });
  return { woken: caseIds.length, reviews: attempts.length, restarted: lost.length };
}
