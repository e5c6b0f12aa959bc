import type { Inventory } from '../inventory/format.ts';
import type { Stores } from '../stores/stores.ts';

/** An inventory and the stores that it describes. */
export interface Site {
  readonly inventory: Inventory;
  readonly stores: Stores;
  /** A permanent secret of the deployment. It keys the digests of rows that the stores' journals keep. */
  readonly markKey: string;
}

/** An account, as its row spells it. `witness` is null when the inventory names no witness columns. */
export interface Subject {
  readonly key: string;
  readonly witness: string | null;
}

export interface Captured {
  readonly identifier: string;
  readonly kind: 'id' | 'email' | 'handle';
  readonly value: string;
}

/** What a case keeps of its subject, durably and encrypted. Each write has committed when it resolves. */
export interface Memory {
  values(): Promise<Captured[]>;
  addValues(values: readonly Captured[]): Promise<void>;
  /** The pages of one topic (object keys, keys of parents), read a few at a time. A page is opaque text. */
  pages(topic: string): AsyncIterable<string>;
  /** Adding the same page twice keeps one. */
  addPage(topic: string, page: string): Promise<void>;
}

/** A question that only people can settle. It is personal data, and never part of a message. */
export type Concern =
  | { readonly kind: 'value'; readonly identifier: string; readonly value: string }
  | { readonly kind: 'object'; readonly store: string; readonly key: string }
  | { readonly kind: 'subject' }
  | { readonly kind: 'identifier'; readonly identifier: string };

/**
 * | Concern    | confirm                           | exclude                    |
 * | value      | It is the subject's               | It is left alone           |
 * | object     | There is evidence that it is gone |                            |
 * | subject    | The row is the same person        | The row is someone else    |
 * | identifier |                                   | Its rules go on without it |
 */
export type Ruling = Concern & { readonly decision: 'confirm' | 'exclude' };

/**
 * Called inside every batch, after the lock that `quiesce` waits for and before any change. It throws to stop the
 * work, and resolves to the values of everyone who is on hold, with `subject` among the identifiers.
 * `journalled` are the newest executions in the store's journal, by which a restored control database is known.
 */
export type Checkpoint = (journalled?: readonly string[]) => Promise<readonly Captured[]>;

export interface EarlierExecution {
  readonly executionId: string;
  readonly inventory: Inventory;
  readonly isVerified: boolean;
}

/** One execution of one case. */
export interface Run extends Site {
  readonly caseId: string;
  readonly executionId: string;
  readonly subjectKey: string;
  /** The same in all of a subject's cases, so that what one has spared or retained binds the next. */
  readonly subjectId: string;
  /** Whether a witness read now is the one that the case began with. Absent when the case stored none. */
  readonly isWitness?: (witness: string) => boolean;
  /** The witness columns of the inventory under which the case began, where they may differ from today's. */
  readonly witnessColumns?: readonly string[];
  /** Whether nothing of the subject's has been erased yet, by this case or another. */
  readonly isUntouched?: boolean;
  /** Whether any execution of this case has been verified. */
  readonly wasVerified: boolean;
  /** Once `wasVerified`, it leaves out the addresses and handles that were captured before the verification. */
  readonly memory: Memory;
  readonly rulings: readonly Ruling[];
  /** The subject's other executions that have written, in this case or an earlier one. */
  readonly earlier: readonly EarlierExecution[];
  readonly checkpoint: Checkpoint;
}

/** A part of a plan. It holds nothing personal, so it can travel through a workflow's history. */
export interface Step {
  readonly scope: string;
  /** Such as "delete votes, unlink comments". */
  readonly summary: string;
  readonly operations: readonly string[];
  /** Few rows were waiting when it was planned, so it should take well under a second. */
  readonly small: boolean;
}

export interface RuleReceipt {
  readonly table: string;
  readonly store: string;
  readonly action: 'delete' | 'redact' | 'unlink' | 'retain' | 'refresh';
  readonly rows: number;
  readonly objectsPurged: number;
  readonly objectsShared: number;
  readonly basis?: string;
  /** For retained rows under a retention rule: when the last of them will be gone. */
  readonly retainedUntil?: string;
}

export interface ScopeReceipt {
  readonly name: string;
  readonly rules: readonly RuleReceipt[];
}

/** What a read found that should be gone: `place` is a table or an object store. */
export interface Residue {
  readonly scope: string;
  readonly place: string;
}
