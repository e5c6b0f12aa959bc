import { allHandlersFinished, condition, defineSignal, setHandler } from '@temporalio/workflow';
import { perform } from './perform.ts';

const uuid = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

/** Signals carry no authority: each only makes the workflow ask the control database. */
export interface Inbox {
  readonly hasNews: () => boolean;
  clear(): void;
  /** Waits for news, or for at most the time given. */
  wait(timeoutMs?: number): Promise<void>;
  /** Waits until no review is being settled. */
  drain(): Promise<void>;
}

export function openInbox(caseId: string): Inbox {
  let news = false;
  const hasNews = (): boolean => news;
  setHandler(defineSignal('wake'), () => void (news = true), { description: 'The case has changed' });
  // Beside the main line, so that a proposal can be rejected while an execution runs.
  setHandler(
    defineSignal<[unknown]>('review'),
    async (attemptId) => {
      if (typeof attemptId !== 'string' || !uuid.test(attemptId)) return;
      await perform('Settle the review', { small: true }, (activities) => activities.settleReview(caseId, attemptId));
      news = true;
    },
    { description: 'The ID of a review attempt that the API recorded' },
  );
  return {
    hasNews,
    clear: () => void (news = false),
    wait: async (timeoutMs) => {
      await (timeoutMs === undefined ? condition(hasNews) : condition(hasNews, timeoutMs));
    },
    drain: () => condition(allHandlersFinished),
  };
}
