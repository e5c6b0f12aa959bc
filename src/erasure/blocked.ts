import type { Concern } from './run.ts';

export type BlockerCode =
  | 'on_hold'
  | 'precondition'
  | 'shared_identifier'
  | 'subject_ambiguous'
  | 'identifier_unavailable'
  | 'inventory_drift'
  | 'constraint_violation'
  | 'residue_remains'
  | 'object_uncertain'
  | 'store_unavailable'
  | 'fence_busy';

export interface Blocker {
  readonly code: BlockerCode;
  /** The facts and the remedy, with no personal data. */
  readonly message: string;
  readonly concerns?: readonly Concern[];
}

/** The only error that the engine raises on purpose. `store_unavailable` and `fence_busy` pass without help. */
export class Blocked extends Error {
  override readonly name = 'Blocked';
  // Private, so that a logger which prints the error's fields cannot print a concern.
  readonly #blockers: readonly Blocker[];

  constructor(...blockers: Blocker[]) {
    super(blockers.map(({ message }) => message).join(' '));
    this.#blockers = blockers;
  }

  get blockers(): readonly Blocker[] {
    return this.#blockers;
  }
}
