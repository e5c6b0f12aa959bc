import { currentInventoryId, siteOf } from '../cases/inventories.ts';
import { getCase } from '../cases/read-case.ts';
import { runOf } from '../cases/run.ts';
import type { Services } from '../cases/services.ts';
import { explained } from '../erasure/failures.ts';
import { readResidue } from '../erasure/fence.ts';
import { isAboutSubjects } from '../erasure/replay/group.ts';
import type { Residue, Run } from '../erasure/run.ts';
import { inSession, requireFit, type Session } from '../erasure/session.ts';
import { harmsOf } from '../erasure/survey.ts';
import { verifiedAmong } from '../stores/postgres/journal.ts';

const recentDays = 30;
const casesPerPage = 200;

/** A case that a restore has undone is a replay's to erase, and needs no case of its own. */
async function isRewound({ connections }: Session, { executionId }: Run): Promise<boolean> {
  for (const connection of connections.values())
    if ((await verifiedAmong(connection, [executionId])).size === 0) return true;
  return false;
}

async function lateResidue(session: Session, run: Run): Promise<Residue[]> {
  if (await isRewound(session, run)) return [];
  return readResidue(session, run).catch((caught: unknown) => {
    const error = explained(caught, 'the read for late writes');
    if (!isAboutSubjects(error)) throw error;
    // A closed case cannot be blocked, so the question goes to a new one.
    return error.blockers.map(({ code }) => ({ scope: '*', place: code }));
  });
}

/**
 * Reads a page of the recently completed cases again, under the newest inventory, and opens a follow-up case for
 * whatever it finds. `last` is where the next page begins, if there is one.
 */
export async function readRecentCases(
  services: Services,
  after: string | undefined,
  signal: AbortSignal,
): Promise<{ followUps: string[]; last?: string }> {
  const { control } = services;
  const caseIds = await control.call<string[]>('recent_completions', { days: recentDays, limit: casesPerPage, after });
  if (caseIds.length === 0) return { followUps: [] };
  const inventoryId = await currentInventoryId(control);
  return inSession(await siteOf(services, inventoryId), async (session) => {
    requireFit(session, harmsOf(session));
    const followUps: string[] = [];
    for (const caseId of caseIds) {
      signal.throwIfAborted();
      const run = await runOf(services, { ...(await getCase(control, caseId)), inventoryId }, 'inspect');
      const residue = await lateResidue(session, run);
      const opened =
        residue.length > 0 && (await control.call<string | null>('record_late_read', { case: caseId, residue }));
      if (opened) followUps.push(opened);
    }
    return { followUps, last: caseIds.length === casesPerPage ? caseIds.at(-1) : undefined };
  });
}
