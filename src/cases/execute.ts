import type { Control } from '../control/control.ts';
import { Blocked } from '../erasure/blocked.ts';
import { captureSubject } from '../erasure/capture.ts';
import { prepare, runStep, verify } from '../erasure/execution.ts';
import { readLateWrites } from '../erasure/fence.ts';
import type { Run, Step } from '../erasure/run.ts';
import { findSubject } from '../erasure/subject.ts';
import { backupsMaxAge } from '../inventory/duration.ts';
import { CaseBlocked, type ExecutionRef } from './attempt.ts';
import { passesByItself } from './blockers.ts';
import { refreshHolds } from './held-values.ts';
import { getCase } from './read-case.ts';
import { runOf, Stopped } from './run.ts';
import type { Services } from './services.ts';

/** What `control.next_move` tells the workflow to do. */
export type Move =
  | { readonly to: 'execute'; readonly executionId: string }
  | { readonly to: 'schedule'; readonly executionId: string; readonly notBefore: string }
  | { readonly to: 'wait'; readonly status: string }
  | { readonly to: 'read_again'; readonly executionId: string }
  | { readonly to: 'end' };

export interface Plan {
  readonly revoke: readonly Step[];
  readonly erase: readonly Step[];
}

/** Keeps a scheduled case's identifiers, in case the application drops one before the date comes. */
export async function captureEarly(run: Run): Promise<void> {
  const witness = (await findSubject(run, run.subjectKey))?.witness ?? null;
  if (witness !== null && run.isWitness?.(witness) === false) return;
  await run.memory.addValues(await captureSubject(run, run.subjectKey));
}

/** Captures and plans. A blocked case still gets the revocations that its blockers do not concern, through `revoking`. */
export async function planExecution(
  control: Control,
  run: Run,
  revoking: (work: (run: Run) => Promise<void>) => Promise<void>,
): Promise<Plan> {
  const { revoke, erase, blockers } = await prepare(run);
  if (!blockers.some(passesByItself)) await refreshHolds(control, run);
  if (blockers.length === 0) return { revoke, erase };
  for (const step of revoke) await revoking((writing) => runStep(writing, step));
  throw new Blocked(...blockers);
}

export async function recordRevocation({ call }: Control, { caseId, executionId }: ExecutionRef): Promise<void> {
  if (!(await call<boolean>('record_revocation', { case: caseId, execution: executionId }))) throw new Stopped();
}

/** Returns the steps to run again. With none, the ledger is written and the case awaits its review. */
export async function verifyExecution({ call }: Control, run: Run, pass: number): Promise<readonly Step[]> {
  const result = await verify(run, pass);
  if ('again' in result) return result.again;
  const recorded = await call<boolean>('record_verification', {
    case: run.caseId,
    execution: run.executionId,
    receipt: result.receipt,
    keepAddresses: backupsMaxAge(run.inventory).toString(),
  });
  if (!recorded) throw new Stopped();
  return [];
}

/** The read that follows a completion. Returns the follow-up case, if it found anything or could not tell. */
export async function readAfterCompletion(services: Services, caseId: string): Promise<string | null> {
  const run = await runOf(services, await getCase(services.control, caseId), 'inspect');
  const onTurn = async (): Promise<void> => {
    if (!(await getCase(services.control, caseId)).wakeRequestedAt) throw new Stopped();
  };
  const residue = await readLateWrites(run, onTurn).catch((error: unknown) => {
    if (!(error instanceof Blocked)) throw error;
    if (error.blockers.every(passesByItself)) throw new CaseBlocked(error.blockers);
    // A closed case cannot be blocked, so the question goes to a new one.
    return error.blockers.map(({ code }) => ({ scope: '*', place: code }));
  });
  return services.control.call('record_late_read', { case: caseId, residue });
}
