import { continueAsNew } from '@temporalio/workflow';
import { perform } from './perform.ts';

/** Runs daily, on a Schedule, one page to a run. `after` is the last case of the page before. */
export async function findLateWrites(after?: string): Promise<void> {
  const last = await perform('Read recently completed cases again', { small: false }, (activities) =>
    activities.readRecentCases(after),
  );
  if (last) await continueAsNew<typeof findLateWrites>(last);
}
