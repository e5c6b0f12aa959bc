import { refreshHolds } from '../cases/held-values.ts';
import { currentSite } from '../cases/inventories.ts';
import type { Services } from '../cases/services.ts';
import type { Control, Row } from '../control/control.ts';
import { Refusal } from '../control/refusal.ts';
import { Blocked } from '../erasure/blocked.ts';
import { replay, type Replayed, type ReplayOutcome } from '../erasure/replay/replay.ts';
import type { ScopeReceipt, Site } from '../erasure/run.ts';
import { compareJournals } from './compare.ts';
import { erasedWithin, pagesOfMany } from './erased.ts';
import { addChanges, blockersFrom, isOutage, runCheckpoint, storable, type RunBlocker, type Try } from './runs.ts';
import { ledgerHead } from './status.ts';

const executionsPerPage = 10_000;
export const findingsPerPage = 1000;

export interface ReplayTotals {
  /** The position after which it began. */
  readonly start: number;
  readonly progress: number;
  readonly cases: Readonly<Record<ReplayOutcome['result'], number>>;
  readonly scopes: readonly ScopeReceipt[];
  /** Drift that let the known scopes run. It fails the replay at its end. */
  readonly drift: readonly RunBlocker[];
}

interface Progress {
  readonly status: Row<'Replay'>['status'];
  readonly blockers: readonly RunBlocker[];
  readonly position?: number;
  readonly totals?: ReplayTotals;
  readonly findings?: readonly object[];
}

const nothingYet: ReplayTotals = {
  start: 0,
  progress: 0,
  cases: { current: 0, replayed: 0, reused: 0, blocked: 0 },
  scopes: [],
  drift: [],
};

export const totalsOf = ({ totals }: Row<'Replay'>): ReplayTotals => (totals ?? nothingYet) as ReplayTotals;

export async function getReplay({ models }: Control, id: string): Promise<Row<'Replay'>> {
  const row = await models.Replay.first({ id });
  if (!row) throw new Refusal('not_found');
  return row;
}

export async function listReplays({ models }: Control): Promise<Row<'Replay'>[]> {
  return await models.Replay.orderBy((row) => row.createdAt.desc())
    .limit(100)
    .all();
}

export async function findingsOf(
  { models }: Control,
  replayId: string,
  after?: string,
): Promise<Row<'ReplayFinding'>[]> {
  return await models.ReplayFinding.where({ replayId })
    .with((q) => after !== undefined && q.where((row) => row.caseId.gt(after)))
    .orderBy((row) => row.caseId.asc())
    .limit(findingsPerPage)
    .all();
}

/** The position up to which no store needs anything. */
async function startOf(control: Control, site: Site, { whole }: Row<'Replay'>): Promise<number> {
  const starts = (await compareJournals(control, site, 'raise')).map((comparison) => {
    if ('blockers' in comparison) throw new Blocked(...comparison.blockers);
    return comparison.through;
  });
  return whole ? 0 : Math.min(...starts);
}

function withPage(totals: ReplayTotals, { outcomes, receipt, drift }: Replayed): ReplayTotals {
  const cases = { ...totals.cases };
  for (const { result } of outcomes) cases[result]++;
  const scopes = Map.groupBy([...totals.scopes, ...receipt], ({ name }) => name)
    .entries()
    .map(([name, parts]) => ({ name, rules: addChanges(...parts.map(({ rules }) => rules)) }));
  return { ...totals, cases, scopes: [...scopes], drift: storable([...totals.drift, ...drift]) };
}

async function nextPage(services: Services, row: Row<'Replay'>, attempt: Try): Promise<Progress> {
  const { control } = services;
  const site = await currentSite(services);
  const after = row.position ?? (await startOf(control, site, row));
  const checkpoint = runCheckpoint(control, attempt);
  await checkpoint();
  const head = await ledgerHead(control);
  const through = Math.min(head, after + executionsPerPage);
  const cases = await erasedWithin(control, site.inventory, row, { after, through });
  if (cases.length > 0) await refreshHolds(control, site);
  const page = await replay({ ...site, all: row.whole, checkpoint, pagesOf: pagesOfMany(control) }, cases);

  const isLast = through === head;
  const start = row.position === null ? after : totalsOf(row).start;
  const totals = { ...withPage(totalsOf(row), page), start, progress: isLast ? 1 : (through - start) / (head - start) };
  const findings = page.outcomes
    .filter(({ result }) => result === 'reused' || result === 'blocked')
    .map(({ blockers = [], ...finding }) => ({ ...finding, blockers: storable(blockers) }));
  const progress = { position: through, totals, findings };
  if (!isLast) return { ...progress, status: 'running', blockers: [] };
  await compareJournals(control, site, 'raise');
  const hasFailed = totals.cases.blocked + totals.drift.length > 0;
  return { ...progress, status: hasFailed ? 'failed' : 'completed', blockers: totals.drift };
}

/** Replays one page, and records where the replay stands. An outage leaves it running, to be tried again. */
export async function replayPage(services: Services, id: string, attempt: Try): Promise<'more' | 'outage' | 'ended'> {
  const { control } = services;
  const row = await control.models.Replay.first({ id, status: 'running' });
  if (!row) return 'ended';
  const progress = await nextPage(services, row, attempt).catch((error: unknown): Progress => {
    const blockers = blockersFrom(error, attempt);
    return { status: blockers.every(isOutage) ? 'running' : 'failed', blockers };
  });
  await control.call('record_replay', { replay: id, beganAt: row.position, ...progress });
  if (progress.status !== 'running') return 'ended';
  return progress.blockers.length > 0 ? 'outage' : 'more';
}
