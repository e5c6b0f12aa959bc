import { blockersOf } from '../../cases/blockers.ts';
import type { Row } from '../../control/control.ts';
import type { Keyring } from '../../control/keyring.ts';
import type { CaseSummary } from '../schemas/cases.ts';
import { iso, type Names } from './common.ts';

export function caseSummaryView(keys: Keyring, of: Row<'Case'>, names: Names): CaseSummary {
  return {
    id: of.id,
    status: of.status,
    stage: of.stage,
    revision: of.revision,
    origin: of.origin,
    subject: of.sealedSubject && keys.open<string>(of.sealedSubject),
    assignee: names(of.assigneeId),
    executionId: of.executionId,
    proposalId: of.proposalId,
    blockers: blockersOf(of),
    regulation: of.regulation,
    receivedAt: iso(of.receivedAt),
    deadline: iso(of.deadline),
    closedAt: iso(of.closedAt),
  };
}
