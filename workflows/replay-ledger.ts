import { continueAsNew } from '@temporalio/workflow';
import { perform } from './perform.ts';

const pagesPerRun = 50;

/** The control database keeps the replay's place, so a fresh run can take over at any page. */
export async function replayLedger(replayId: string): Promise<void> {
  for (let page = 0; page < pagesPerRun; page++) {
    const hasMore = await perform('Erase a page of the ledger again', { small: false }, (activities) =>
      activities.replayPage(replayId),
    );
    if (!hasMore) return;
  }
  await continueAsNew<typeof replayLedger>(replayId);
}
