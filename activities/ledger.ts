import { Context } from '@temporalio/activity';
import { CaseBlocked } from '../src/cases/attempt.ts';
import type { Services } from '../src/cases/services.ts';
import { Blocked } from '../src/erasure/blocked.ts';
import { readRecentCases } from '../src/ledger/late-writes.ts';
import { replayPage } from '../src/ledger/replays.ts';
import { isOutage, type Try } from '../src/ledger/runs.ts';
import { watchLedger } from '../src/ledger/status.ts';
import { beginScheduledSweep, runSweep } from '../src/ledger/sweeps.ts';
import type { Logger } from '../src/log.ts';
import type { Dispatcher } from '../src/temporal/dispatcher.ts';
import { followRetention } from '../src/temporal/schedules.ts';
import { asActivity, attemptsBeforeBlocking } from './adapt.ts';

export interface LedgerActivities {
  /** Resolves to whether there is another page. */
  replayPage(replayId: string): Promise<boolean>;
  beginScheduledSweep(sweepId: string): Promise<void>;
  runSweep(sweepId: string): Promise<void>;
  /** Resolves to where the next page begins, if there is one. */
  readRecentCases(after?: string): Promise<string | undefined>;
  /** Resolves to how many addresses and handles it shredded. */
  watchLedger(): Promise<number>;
}

function thisTry(log: Logger): Try {
  const { cancellationSignal, info } = Context.current();
  return { log, signal: cancellationSignal, isLast: info.attempt >= attemptsBeforeBlocking };
}

const outage = (): CaseBlocked => new CaseBlocked([{ code: 'store_unavailable', message: '' }]);

export function ledgerActivities(services: Services, dispatcher: Dispatcher, log: Logger): LedgerActivities {
  const { control } = services;
  return {
    replayPage: (replayId) =>
      asActivity(log, async () => {
        const result = await replayPage(services, replayId, thisTry(log));
        if (result === 'outage') throw outage();
        return result === 'more';
      }),
    beginScheduledSweep: (sweepId) => asActivity(log, () => beginScheduledSweep(control, sweepId)),
    runSweep: (sweepId) =>
      asActivity(log, async () => {
        const { isEnded, blockers } = await runSweep(services, sweepId, thisTry(log));
        if (blockers.length > 0) log.warn({ sweepId, blockers }, 'Some retention rules did not run');
        if (!isEnded) throw outage();
      }),
    readRecentCases: (after) =>
      asActivity(log, async () => {
        try {
          const { followUps, last } = await readRecentCases(services, after, thisTry(log).signal);
          for (const caseId of followUps) await dispatcher.start(caseId);
          return last;
        } catch (error) {
          if (!(error instanceof Blocked)) throw error;
          if (error.blockers.some(isOutage)) throw outage();
          log.warn(`The read for late writes has stopped. ${error.message}`);
          return undefined;
        }
      }),
    watchLedger: () =>
      asActivity(log, async () => {
        await watchLedger(services, log);
        // Only now, since a restored control database may have lost a hold.
        const shredded = await control.call<number>('shred_expired_values');
        await followRetention(control, dispatcher);
        return shredded;
      }),
  };
}
