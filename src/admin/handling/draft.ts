import type { Handling, Task } from '../../api/schemas/handling.ts';
import { startOfDay } from '../shared/format.ts';

/** `reviewBy` is a day, and is kept while the outcome needs none. */
export type DraftTask = Required<Task>;

export interface Draft {
  readonly reason: string;
  readonly tasks: readonly DraftTask[];
  /** The proposal IDs under which exactly this text was sent. An edit empties it. */
  readonly sentAs: Readonly<Record<string, string>>;
}

const blank = { systemScope: '', policyRef: '', evidenceRef: '', evidenceSha256: '', outcome: 'unknown' } as const;

export function draftOf(tasks: readonly (Partial<Task> & Pick<Task, 'domain'>)[], reason = ''): Draft {
  return {
    reason,
    sentAs: {},
    tasks: tasks.map((task) => ({ ...blank, ...task, reviewBy: task.reviewBy?.slice(0, 10) ?? '' })),
  };
}

export function tasksOf({ tasks }: Draft): Task[] {
  return tasks.map(({ reviewBy, ...task }) =>
    task.outcome === 'documented_retention' ? { ...task, reviewBy: startOfDay(reviewBy) } : task,
  );
}

/** The same text is a retry only while the case is at the same revision, and no reviewer has rejected it since. */
export function attemptKey({ case: { id, revision }, proposals }: Handling): string {
  return [id, revision, proposals.find(({ status }) => status === 'rejected')?.id].join('/');
}

export function withProposalIds(draft: Draft, handlings: readonly Handling[]): Draft {
  const fresh = Object.fromEntries(handlings.map((handling) => [attemptKey(handling), crypto.randomUUID()]));
  return { ...draft, sentAs: { ...fresh, ...draft.sentAs } };
}
