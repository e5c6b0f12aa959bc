import type { Control, Row } from '../control/control.ts';
import type { Keyring } from '../control/keyring.ts';
import type { BlockerCode } from '../erasure/blocked.ts';
import type { Concern } from '../erasure/run.ts';
import { valueDigest } from './memory.ts';

type Code = BlockerCode | 'subject_not_found' | 'case_open' | 'control_restored' | 'internal_error';

/** What to do about each thing that can block a case. */
export const blockerRemedies: Record<Code, string> = {
  on_hold: 'Nothing to do. The case goes on by itself when the hold is lifted.',
  precondition: 'Settle it in the application, then resume the case.',
  shared_identifier:
    "Two staff members confirm the value as the subject's, or exclude it. Or correct the accounts, and resume.",
  subject_ambiguous: 'Two staff members confirm that the account is the same person, or exclude it as someone else.',
  identifier_unavailable: 'Two staff members exclude the identifier, and account for its rows in the proposal.',
  inventory_drift:
    'Freeze an inventory that passes `quietus check`, and the case moves to it. Or undo the change, and resume.',
  constraint_violation:
    'Mend the data or the constraint, and resume. Or freeze a corrected inventory, and replan the case.',
  residue_remains:
    'Stop whatever writes the subject back, and resume. Or freeze a corrected inventory, and replan the case.',
  object_uncertain:
    'Remove the objects and resume, or have two staff members confirm, with evidence, that they are gone.',
  store_unavailable: 'Bring the store back. The case tries again by itself every 30 seconds.',
  fence_busy: "End the long transaction on the application's tables. The case tries again by itself.",
  subject_not_found: 'The request came while its store was down, and names no account. Cancel the case.',
  case_open: 'The request came while its store was down, and its subject has another open case. Cancel this one.',
  control_restored:
    'Make again the holds and cancellations that were lost. The case goes on when an administrator acknowledges the restore.',
  internal_error: "Look up the case's ID in the worker's log. Resume once the fault is mended.",
};

export interface CaseBlocker {
  readonly code: Code;
  readonly message: string;
  readonly concerns?: readonly Concern[];
}

interface StoredBlocker {
  readonly code: Code;
  readonly message: string;
  readonly concernIds: readonly string[];
}

/** A value's ID is its captured digest, which lets SQL tell that it was excluded. */
export function concernId(keys: Keyring, concern: Concern): string {
  const digest =
    concern.kind === 'value'
      ? valueDigest(keys, concern.identifier, concern.value)
      : keys.digest('concern', JSON.stringify(concern, ['kind', 'identifier', 'store', 'key']));
  return digest.toString('hex');
}

export function passesByItself({ code }: CaseBlocker): boolean {
  return code === 'store_unavailable' || code === 'fence_busy';
}

/** Only the fence can block an execution that is verified. A step that tries to has been overtaken by its own retry. */
export async function setBlockers(
  { call, keys }: Control,
  { id, executionId }: Pick<Row<'Case'>, 'id' | 'executionId'>,
  blockers: readonly CaseBlocker[],
  by: 'step' | 'fence' = 'step',
): Promise<void> {
  const stored = blockers.map(({ code, message, concerns = [] }): StoredBlocker => ({
    code,
    message,
    concernIds: concerns.map((concern) => concernId(keys, concern)),
  }));
  const sealedConcerns = keys.seal(blockers.map(({ concerns = [] }) => concerns));
  await call('set_blockers', {
    case: id,
    execution: executionId,
    blockers: stored,
    sealedConcerns,
    byStep: by === 'step',
  });
}

/** Without their concerns, which are personal. A hold shows as its code alone. */
export function blockersOf({ blockers, holds, status }: Row<'Case'>): { code: Code; message: string }[] {
  const stored = (blockers as unknown as StoredBlocker[]).map(({ code, message }) => ({ code, message }));
  return holds > 0 && status === 'blocked'
    ? [...stored, { code: 'on_hold', message: 'The subject is on hold.' }]
    : stored;
}

/** One list for each stored blocker, in the order of `blockersOf`. */
export function concernsOf(keys: Keyring, { sealedConcerns }: Pick<Row<'Case'>, 'sealedConcerns'>): Concern[][] {
  return sealedConcerns ? keys.open(sealedConcerns) : [];
}
