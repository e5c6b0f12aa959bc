import { Refusal } from '../control/refusal.ts';
import { Blocked } from '../erasure/blocked.ts';
import type { Run } from '../erasure/run.ts';
import { findSubject } from '../erasure/subject.ts';
import { blockersOf, passesByItself, setBlockers, type CaseBlocker } from './blockers.ts';
import { siteOf } from './inventories.ts';
import { getCase, type Case } from './read-case.ts';
import { runOf, Stopped, type Access } from './run.ts';
import type { Services } from './services.ts';
import { foundSubject } from './subjects.ts';

// A retry that has worked this long is past the outage, although it may be far from done.
const recoveredAfterMs = 15_000;

export interface ExecutionRef {
  readonly caseId: string;
  readonly executionId: string;
}

export interface AttemptOptions extends ExecutionRef {
  readonly access: Access;
  readonly signal: AbortSignal;
}

/** The blockers are on the case by the time that this is thrown. It holds their codes alone. */
export class CaseBlocked extends Error {
  override readonly name = 'CaseBlocked';
  readonly passesByItself: boolean;

  constructor(blockers: readonly CaseBlocker[]) {
    super(`Blocked: ${[...new Set(blockers.map(({ code }) => code))].join(', ')}`);
    this.passesByItself = blockers.every(passesByItself);
  }
}

async function withSubjectResolved(services: Services, of: Case): Promise<Case> {
  const { control } = services;
  if (of.witnessColumns !== null || !of.sealedSubject) return of;
  const site = await siteOf(services, of.inventoryId);
  const subject = await findSubject(site, control.keys.open(of.sealedSubject));
  if (!subject) throw new Refusal('subject_not_found');
  await control.call('resolve_subject', { case: of.id, ...foundSubject(control.keys, site.inventory, subject) });
  return getCase(control, of.id);
}

function blockersIn(error: unknown): readonly CaseBlocker[] {
  if (error instanceof Blocked) return error.blockers;
  if (error instanceof Refusal && (error.code === 'subject_not_found' || error.code === 'case_open')) {
    return [{ code: error.code, message: error.message }];
  }
  throw error;
}

/** One try at a piece of an execution. It shows on the case whatever blocks it, and clears an outage that has passed. */
export async function attempt<T>(
  services: Services,
  options: AttemptOptions,
  work: (run: Run) => Promise<T>,
): Promise<T> {
  const { control } = services;
  const of = await getCase(control, options.caseId);
  const shown = blockersOf(of);
  const isOver = of.stage !== 'erasing' && of.stage !== 'scheduled';
  if (isOver || of.executionId !== options.executionId || !shown.every(passesByItself)) throw new Stopped();

  const startedAt = performance.now();
  let showsOutage = shown.length > 0;
  const clearOutage = async (): Promise<void> => {
    if (showsOutage) await setBlockers(control, of, []);
    showsOutage = false;
  };
  try {
    const run = await runOf(services, await withSubjectResolved(services, of), options.access);
    const result = await work({
      ...run,
      async checkpoint(journalled) {
        options.signal.throwIfAborted();
        if (performance.now() - startedAt > recoveredAfterMs) await clearOutage();
        return run.checkpoint(journalled);
      },
    });
    await clearOutage();
    return result;
  } catch (error) {
    const blockers = blockersIn(error);
    // An attempt that was given up has been overtaken, and what it met may be old news.
    options.signal.throwIfAborted();
    await setBlockers(control, of, blockers);
    throw new CaseBlocked(blockers);
  }
}
