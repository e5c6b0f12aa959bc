import { blockerRemedies, blockersOf, concernId, concernsOf } from '../../cases/blockers.ts';
import { holdsInForce } from '../../cases/holds.ts';
import { currentInventoryId, inventoryById } from '../../cases/inventories.ts';
import { eventsOf, getCase, type Case } from '../../cases/read-case.ts';
import { decisionsFor, ruledConcerns } from '../../cases/rulings.ts';
import type { Keyring } from '../../control/keyring.ts';
import type { Concern } from '../../erasure/run.ts';
import type { Context } from '../context.ts';
import type { CaseDetail } from '../schemas/cases.ts';
import { caseSummaryView } from './case-summary.ts';
import { iso, staffNames, type Names } from './common.ts';
import { erasureView } from './erasure.ts';
import { holdView } from './hold.ts';

// As many as one ruling can take. The rest show once these are settled.
const maxConcerns = 1000;

function concernViews(keys: Keyring, concerns: readonly Concern[] = []): CaseDetail['blockers'][number]['concerns'] {
  return concerns
    .slice(0, maxConcerns)
    .map((concern) => ({ ...concern, id: concernId(keys, concern), decisions: decisionsFor[concern.kind] }));
}

function identityView(of: Case, names: Names): CaseDetail['identity'] {
  if (of.identityMethod === null || of.identityReference === null) return null;
  return {
    method: of.identityMethod,
    reference: of.identityReference,
    recordedBy: names(of.identityRecordedBy),
    verifiedBy: names(of.identityVerifiedBy),
    verifiedAt: iso(of.identityVerifiedAt),
  };
}

function rulingViews(keys: Keyring, of: Case, names: Names): CaseDetail['rulings'] {
  return of.rulings.map((ruling) => ({
    id: ruling.id,
    decision: ruling.decision,
    concerns: concernViews(keys, ruledConcerns(keys, ruling)),
    reason: ruling.reason,
    proposedBy: names(ruling.proposedBy),
    proposedAt: iso(ruling.proposedAt),
    approvedBy: names(ruling.approvedBy),
  }));
}

export async function caseDetailView(context: Context, caseId: string): Promise<CaseDetail> {
  const { control, settings } = context;
  const { keys } = control;
  const of = await getCase(control, caseId);
  const [erasure, names, inventory, currentId, holds, events] = await Promise.all([
    erasureView(context, of),
    staffNames(control),
    inventoryById(control, of.inventoryId),
    currentInventoryId(control),
    holdsInForce(control, of),
    eventsOf(control, caseId),
  ]);
  const concerns = concernsOf(keys, of);
  const workflowPath = `/namespaces/${encodeURIComponent(settings.temporal.namespace)}/workflows/${caseId}`;
  return {
    ...erasure,
    ...caseSummaryView(keys, of, names),
    blockers: blockersOf(of).map((blocker, index) => ({
      ...blocker,
      remedy: blockerRemedies[blocker.code],
      concerns: concernViews(keys, concerns[index]),
    })),
    followsId: of.followsId,
    inventory: { id: of.inventoryId, checksum: inventory.checksum, isCurrent: of.inventoryId === currentId },
    identity: identityView(of, names),
    plan: of.plan as CaseDetail['plan'],
    planChecksum: of.planChecksum,
    extendedAt: iso(of.extendedAt),
    canExtend: !of.closedAt && !of.extendedAt && of.deadline >= new Date(),
    canCancel: !of.closedAt && !of.firstWriteAt && !of.revokedAt,
    holds: holds.map((hold) => holdView(keys, hold, names)),
    rulings: rulingViews(keys, of, names),
    events: events.map(({ id, at, type, actorId, detail }) => ({
      id,
      type,
      at: iso(at),
      actor: names(actorId),
      detail: detail as Record<string, unknown>,
    })),
    workflowUrl: settings.temporalUiUrl ? settings.temporalUiUrl.replace(/\/$/, '') + workflowPath : null,
  };
}
