import type { Control } from '../control/control.ts';

const pageSize = 1000;
const firstId = '00000000-0000-0000-0000-000000000000';

/** One page of the cases received in a span of days, oldest first, with nothing about their subjects. */
export async function exportCases(
  { prisma }: Control,
  { from, to, after = firstId }: { from: string; to: string; after?: string },
): Promise<{ cases: { caseId: string }[]; next: string | null }> {
  const query = prisma.raw.sql`
    SELECT json_build_object(
      'caseId', c.id, 'origin', origin, 'followsCaseId', follows_id, 'status', status, 'regulation', regulation,
      'receivedAt', received_at, 'deadline', deadline, 'extendedAt', extended_at,
      'deadlineOutcome', CASE WHEN stage = 'cancelled' THEN 'cancelled'
                              WHEN coalesce(closed_at, now()) > deadline THEN 'missed'
                              WHEN stage = 'completed' THEN 'met' ELSE 'pending' END,
      'revokedAt', revoked_at, 'closedAt', closed_at,
      'erasedAt', CASE WHEN stage IN ('awaiting_review', 'completed') THEN e.verified_at END,
      'approverId', approver.id, 'approver', approver.name, 'proposerId', proposer.id, 'proposer', proposer.name,
      'reviewerId', reviewer.id, 'reviewer', reviewer.name, 'inventoryChecksum', i.checksum,
      'planChecksum', e.plan_checksum, 'manifestChecksum', p.manifest_checksum)::text AS line
    FROM (
      SELECT * FROM control.erasure_case
      WHERE (received_at, id) > (
          greatest(${from}::timestamp AT TIME ZONE 'UTC', (SELECT received_at FROM control.erasure_case WHERE id = ${after}::uuid)),
          ${after}::uuid)
        AND received_at < (${to}::date + 1)::timestamp AT TIME ZONE 'UTC'
      ORDER BY received_at, id LIMIT ${pageSize}) c
    JOIN control.inventory i ON i.id = c.inventory_id
    LEFT JOIN control.execution e ON e.id = c.execution_id
    LEFT JOIN control.proposal p ON p.id = c.proposal_id
    LEFT JOIN control.review r ON r.proposal_id = p.id
    LEFT JOIN control.staff approver ON approver.id = e.approved_by
    LEFT JOIN control.staff proposer ON proposer.id = p.proposer_id
    LEFT JOIN control.staff reviewer ON reviewer.id = r.reviewer_id
    ORDER BY received_at, c.id`;
  const rows = await prisma.query(query.returnsRow({ line: 'pg/text@1' }).build());
  const cases = rows.map(({ line }) => JSON.parse(line, inUtc) as { caseId: string });
  return { cases, next: cases[pageSize - 1]?.caseId ?? null };
}

/** PostgreSQL prints a time in its own zone. */
function inUtc(key: string, value: unknown): unknown {
  return typeof value === 'string' && (key === 'deadline' || key.endsWith('At'))
    ? new Date(value).toISOString()
    : value;
}
