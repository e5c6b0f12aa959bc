import { blockersOf } from '../../cases/blockers.ts';
import { inventoryById } from '../../cases/inventories.ts';
import type { Case } from '../../cases/read-case.ts';
import { receiptOf, totalReceipt } from '../../cases/receipts.ts';
import type { Services } from '../../cases/services.ts';
import type { Control, Row } from '../../control/control.ts';
import { eligibilityOf, getProposal } from '../../handling/proposals.ts';
import type { Acknowledgement, Erasure, Report } from '../schemas/erasures.ts';
import { iso, staffNames } from './common.ts';
import { proposalView } from './handling.ts';

/** No scope is complete until all have been read back, and none stays so once records have come back. */
function scopeStatus({ stage }: Row<'Case'>): 'completed' | 'enqueued' {
  return stage === 'awaiting_review' || stage === 'completed' ? 'completed' : 'enqueued';
}

export async function acknowledgementView(control: Control, of: Row<'Case'>): Promise<Acknowledgement> {
  if (!of.revokedAt) return { status: 'accepted', erasure: { request: of.id, scopes: [] } };
  const { scopes } = await inventoryById(control, of.inventoryId);
  return {
    status: 'deleted',
    erasure: { request: of.id, scopes: Object.keys(scopes).map((name) => ({ name, status: scopeStatus(of) })) },
  };
}

export async function erasureView(services: Services, of: Case): Promise<Erasure> {
  const execution = of.executions.at(-1);
  const scopes = execution ? await receiptOf(services, of, execution) : [];
  return {
    id: of.id,
    status: of.status,
    revision: of.revision,
    blockers: blockersOf(of),
    regulation: of.regulation,
    receivedAt: iso(of.receivedAt),
    deadline: iso(of.deadline),
    notBefore: iso(of.notBefore),
    revokedAt: iso(of.revokedAt),
    closedAt: iso(of.closedAt),
    execution: execution
      ? {
          id: execution.id,
          verifiedAt: iso(execution.verifiedAt),
          scopes: scopes.map((scope) => ({ ...scope, status: scopeStatus(of) })),
        }
      : null,
  };
}

async function acceptedHandling(control: Control, of: Case): Promise<Report['handling']> {
  if (of.stage !== 'completed' || !of.proposalId) return null;
  const { reviewer, ...accepted } = proposalView(
    await getProposal(control, of.proposalId),
    of,
    await staffNames(control),
  );
  return reviewer && { ...accepted, reviewer };
}

export async function reportView(services: Services, of: Case): Promise<Report> {
  const { control } = services;
  const inventory = await inventoryById(control, of.inventoryId);
  const status = scopeStatus(of);
  const readBackAt = status === 'completed' ? iso(of.executions.at(-1)?.verifiedAt ?? null) : null;
  const { scopes, uncountedExecutions } = await totalReceipt(services, of);
  return {
    id: of.id,
    status: of.status,
    receivedAt: iso(of.receivedAt),
    closedAt: iso(of.closedAt),
    inventoryChecksum: inventory.checksum,
    scopes: scopes.map((scope) => ({
      ...scope,
      description: inventory.scopes[scope.name]?.description,
      ...(Object.hasOwn(inventory.scopes, scope.name)
        ? { status, readBackAt }
        : { status: 'dropped', readBackAt: null }),
    })),
    uncountedExecutions,
    rulings: of.rulings
      .filter(({ approvedAt }) => approvedAt)
      .map(({ kind, decision, concernIds, reason }) => ({
        kind,
        decision,
        reason,
        concerns: (concernIds as string[]).length,
      })),
    outside: inventory.outside ?? [],
    handling: await acceptedHandling(control, of),
    meaning: (await eligibilityOf(control, of.id, null)).meaning,
  };
}
