import { continueAsNew } from '@temporalio/workflow';
import { perform } from './perform.ts';

/** One page to a run. The control database keeps the replay's place, so a fresh run can take over anywhere. */
export async function replayLedger(replayId: string): Promise<void> {
  const hasMore = await perform('Erase a page of the ledger again', { small: false }, (activities) =>
    activities.replayPage(replayId),
  );
  if (hasMore) await continueAsNew<typeof replayLedger>(replayId);
}
