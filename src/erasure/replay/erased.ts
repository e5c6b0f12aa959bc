import type { Count } from '../../stores/postgres/journal.ts';
import type { Captured, Checkpoint, Run, Site } from '../run.ts';
import type { Session } from '../session.ts';

/** A case in the ledger. */
export interface Erased extends Pick<Run, 'subjectId' | 'subjectKey' | 'isWitness' | 'witnessColumns' | 'rulings'> {
  readonly caseId: string;
  /** Its verified executions, oldest first. */
  readonly executionIds: readonly string[];
  readonly isHeld: boolean;
  /** All that is still stored, addresses included. */
  readonly values: readonly Captured[];
  readonly memory: Omit<Run['memory'], 'values'>;
}

export interface Replay extends Site {
  /** Ignore the journals, and use only IDs and stored object keys. */
  readonly all: boolean;
  readonly checkpoint: Checkpoint;
  /** The pages of one topic, for many cases at once. */
  readonly pagesOf: (caseIds: readonly string[], topic: string) => AsyncIterable<string>;
}

/** One page's replay, while it runs. */
export interface Context extends Replay {
  readonly session: Session;
  readonly counts: Count[];
  /** What it has captured anew, and stored. */
  readonly added: Map<Erased, Captured[]>;
}

/** Cases that are erased by the same statements. One with rulings on values or objects stands alone. */
export type Group = readonly Erased[];

export function halves<Member>(group: readonly Member[]): Member[][] {
  const half = Math.ceil(group.length / 2);
  return [group.slice(0, half), group.slice(half)];
}
