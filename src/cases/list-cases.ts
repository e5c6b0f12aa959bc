import { or } from '@prisma/orm-postgres/orm-client';
import { z } from 'zod';
import type { Control, Row } from '../control/control.ts';
import { addressDigest } from './memory.ts';
import { isShortId } from './short-id.ts';
import { subjectDigest } from './subjects.ts';

type Status = Row<'Case'>['status'];
type View = 'open' | 'mine' | 'to_approve' | 'to_propose' | 'to_review' | 'blocked' | 'overdue' | 'all';
type TimeLeft = 'overdue' | 'under_3_days' | 'under_7_days' | 'under_14_days' | 'later';

export interface CaseFilter {
  readonly view?: View;
  readonly status?: Status;
  readonly search?: string;
  readonly cursor?: string;
  readonly limit: number;
}

export interface CaseCounts {
  readonly views: Record<Exclude<View, 'all'>, number>;
  readonly open: { status: Status; timeLeft: TimeLeft; count: number }[];
}

const nilId = '00000000-0000-0000-0000-000000000000';

async function idsBeginningWith({ models }: Control, start: string): Promise<string[]> {
  const filledWith = (digit: string): string => start + nilId.slice(start.length).replaceAll('0', digit);
  const cases = await models.Case.select('id')
    .where((row) => row.id.gte(filledWith('0')))
    .where((row) => row.id.lte(filledWith('f')))
    .limit(1000)
    .all();
  return cases.map(({ id }) => id);
}

/** A key or an address must be whole, since only digests can be compared. */
async function idsMatching(control: Control, search: string): Promise<string[]> {
  const { models, keys } = control;
  const [byShortId, byKey, byAddress] = await Promise.all([
    isShortId(search) ? idsBeginningWith(control, search) : [],
    models.Case.select('id')
      .where({ subjectDigest: subjectDigest(keys, search) })
      .all(),
    models.CapturedValue.select('caseId')
      .where({ addressDigest: addressDigest(keys, search) })
      .all(),
  ]);
  const byId = z.guid().safeParse(search).success ? [search] : [];
  return [...byId, ...byShortId, ...byKey.map(({ id }) => id), ...byAddress.map(({ caseId }) => caseId)];
}

export async function listCases(
  control: Control,
  staffId: string,
  { status, search, view = (status ?? search) ? 'all' : 'open', cursor, limit }: CaseFilter,
): Promise<{ rows: Row<'Case'>[]; nextCursor: string | null }> {
  const ids = search === undefined ? undefined : await idsMatching(control, search);
  const [afterMs, afterId] = cursor?.split('_') ?? [];
  const after = new Date(Number(afterMs));
  const rows = await control.models.Case.with((q) => view !== 'all' && q.where({ closedAt: null }))
    .with((q) => view === 'mine' && q.where({ assigneeId: staffId }))
    .with((q) => view === 'to_approve' && q.where({ status: 'awaiting_approval' }))
    .with((q) => view === 'to_propose' && q.where({ status: 'awaiting_review', proposalId: null }))
    .with((q) => view === 'to_review' && q.where((row) => row.proposalId.isNotNull()))
    .with((q) => view === 'blocked' && q.where({ status: 'blocked' }))
    .with((q) => view === 'overdue' && q.where((row) => row.deadline.lt(new Date())))
    .with((q) => status && q.where({ status }))
    .with((q) => ids && q.where((row) => row.id.in(ids)))
    // The first condition alone lets an index start at the cursor.
    .with(
      (q) =>
        afterId &&
        q.where((row) => row.deadline.gte(after)).where((row) => or(row.deadline.gt(after), row.id.gt(afterId))),
    )
    .orderBy([(row) => row.deadline.asc(), (row) => row.id.asc()])
    .limit(limit + 1)
    .all();
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { rows: rows.slice(0, limit), nextCursor: last ? `${last.deadline.getTime()}_${last.id}` : null };
}

export async function countCases({ prisma }: Control, staffId = nilId): Promise<CaseCounts> {
  const [text, int] = ['pg/text@1', 'pg/int4@1'] as const;
  const query = prisma.raw.sql`
    SELECT status,
      CASE WHEN deadline < now() THEN 'overdue'
           WHEN deadline < now() + interval '3 days' THEN 'under_3_days'
           WHEN deadline < now() + interval '7 days' THEN 'under_7_days'
           WHEN deadline < now() + interval '14 days' THEN 'under_14_days' ELSE 'later' END AS "timeLeft",
      count(*)::int AS count, count(proposal_id)::int AS proposed,
      (count(*) FILTER (WHERE assignee_id = ${staffId}::uuid))::int AS mine
    FROM control.erasure_case WHERE closed_at IS NULL GROUP BY 1, 2 ORDER BY 1, 2`;
  const groups = await prisma.query(
    query.returnsRow({ status: text, timeLeft: text, count: int, proposed: int, mine: int }).build(),
  );
  const sum = (count: (group: (typeof groups)[number]) => number): number =>
    groups.reduce((total, group) => total + count(group), 0);
  return {
    views: {
      open: sum(({ count }) => count),
      mine: sum(({ mine }) => mine),
      to_approve: sum(({ status, count }) => (status === 'awaiting_approval' ? count : 0)),
      to_propose: sum(({ status, count, proposed }) => (status === 'awaiting_review' ? count - proposed : 0)),
      to_review: sum(({ proposed }) => proposed),
      blocked: sum(({ status, count }) => (status === 'blocked' ? count : 0)),
      overdue: sum(({ timeLeft, count }) => (timeLeft === 'overdue' ? count : 0)),
    },
    open: groups.map(({ status, timeLeft, count }) => ({
      status: status as Status,
      timeLeft: timeLeft as TimeLeft,
      count,
    })),
  };
}
