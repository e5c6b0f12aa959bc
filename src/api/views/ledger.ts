import type { Control, Row } from '../../control/control.ts';
import * as replays from '../../ledger/replays.ts';
import type { RunBlocker } from '../../ledger/runs.ts';
import type * as ledger from '../../ledger/status.ts';
import * as sweeps from '../../ledger/sweeps.ts';
import type { LedgerStatus, Replay, ReplayDetail, Sweep } from '../schemas/ledger.ts';
import { iso, staffNames, type Names } from './common.ts';

const blockersOf = ({ blockers }: { blockers: unknown }): RunBlocker[] => blockers as RunBlocker[];

export function ledgerStatusView({ controlRestore: restore, lastSweepAt, ...rest }: ledger.LedgerStatus): LedgerStatus {
  return {
    ...rest,
    controlRestore: restore && {
      ...restore,
      detectedAt: iso(restore.detectedAt),
      newestLostAt: iso(restore.newestLostAt),
    },
    lastSweepAt: iso(lastSweepAt),
  };
}

export function replayView(row: Row<'Replay'>, names: Names): Replay {
  const { progress, cases, scopes } = replays.totalsOf(row);
  return {
    id: row.id,
    status: row.status,
    all: row.whole,
    confirm: row.confirmed as string[],
    exclude: row.excluded as string[],
    requestedBy: names(row.requestedBy),
    approvedBy: names(row.approvedBy),
    createdAt: iso(row.createdAt),
    finishedAt: iso(row.finishedAt),
    progress,
    cases,
    scopes,
    blockers: blockersOf(row),
  };
}

export async function replayDetailView(control: Control, id: string, after?: string): Promise<ReplayDetail> {
  // The replay first, so that one which has ended comes with all its findings.
  const row = await replays.getReplay(control, id);
  const [findings, names] = await Promise.all([replays.findingsOf(control, id, after), staffNames(control)]);
  return {
    ...replayView(row, names),
    findings: findings.map((finding) => ({
      caseId: finding.caseId,
      result: finding.result as 'reused' | 'blocked',
      blockers: blockersOf(finding),
    })),
    nextAfter: findings.length === replays.findingsPerPage ? findings.at(-1)!.caseId : null,
  };
}

export function sweepView(row: Row<'Sweep'>, names: Names): Sweep {
  return {
    ...sweeps.totalsOf(row),
    id: row.id,
    status: row.status as Sweep['status'],
    requestedBy: names(row.requestedBy),
    createdAt: iso(row.createdAt),
    finishedAt: iso(row.finishedAt),
    blockers: blockersOf(row),
  };
}
