import { z } from 'zod';
import {
  blocker,
  id,
  identityEvidence,
  person,
  reason,
  regulation,
  scopeReceipt,
  sha256,
  stage,
  status,
  timestamp,
} from './common.ts';
import { erasure, erasureRequest } from './erasures.ts';
import { hold } from './holds.ts';

const caseView = z.enum(['open', 'mine', 'to_approve', 'to_propose', 'to_review', 'blocked', 'overdue', 'all']);

/** GET /admin/cases, nearest deadline first */
export const caseQuery = z.strictObject({
  view: caseView.optional().describe('By default `open`, or `all` when there is a status or a search'),
  status: status.optional(),
  search: z
    .string()
    .trim()
    .min(1)
    .max(1000)
    .optional()
    .describe('A case ID or its first one or two groups, a subject key or an e-mail address'),
  cursor: z
    .string()
    .regex(/^\d{1,15}_[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/, 'Use the nextCursor of a page')
    .optional(),
  limit: z.coerce.number().int().min(1).max(200).default(50),
});

export const caseSummary = z.object({
  id,
  status,
  stage: stage.describe('The status that it has when it is not blocked'),
  revision: z.number(),
  origin: z.enum(['application', 'staff', 'follow_up']),
  subject: z.string().nullable().describe('Null once a cancellation has shredded it'),
  assignee: person.nullable(),
  executionId: id.nullable(),
  proposalId: id.nullable().describe('The pending proposal, or the accepted one'),
  blockers: z.array(blocker),
  regulation,
  receivedAt: timestamp,
  deadline: timestamp,
  closedAt: timestamp.nullable(),
});

export const casePage = z.object({ cases: z.array(caseSummary), nextCursor: z.string().nullable() });

const timeLeft = z.enum(['overdue', 'under_3_days', 'under_7_days', 'under_14_days', 'later']);

/** GET /admin/cases/counts */
export const caseCounts = z.object({
  views: z.record(caseView.exclude(['all']), z.number()),
  open: z.array(z.object({ status, timeLeft, count: z.number() })),
  overdueRetentionReviews: z.number(),
});

const decision = z.enum(['confirm', 'exclude']);

const concern = z.object({
  id: sha256,
  kind: z.enum(['value', 'object', 'subject', 'identifier']),
  identifier: z.string().optional(),
  value: z.string().optional(),
  store: z.string().optional(),
  key: z.string().optional(),
  decisions: z.array(decision).describe('The rulings that it can get'),
});

const ruling = z.object({
  id,
  decision,
  concerns: z.array(concern),
  reason: z.string(),
  proposedBy: person,
  proposedAt: timestamp,
  approvedBy: person.nullable(),
});

const plan = z.object({
  cause: z.enum(['staff_request', 'records_recreated', 'late_writes', 'newer_inventory']),
  scopes: z.array(scopeReceipt).describe('What a rehearsal matched, for a request that staff opened'),
  blockers: z.array(blocker).describe('What that rehearsal met'),
  residue: z.array(z.object({ scope: z.string(), place: z.string() })).describe('Where records came back'),
});

const caseEvent = z.object({
  id: z.number(),
  at: timestamp,
  type: z
    .string()
    .describe(
      'opened, claimed, identity_recorded, identity_verified, approved, revoked, verified, blocked, recovered, resumed, ' +
        'hold_placed, hold_lifted, ruling_proposed, ruling_approved, inventory_changed, newer_inventory, records_recreated, ' +
        'extended, proposed, proposal_rejected, review_refused, completed, cancelled or retention_reviewed',
    ),
  actor: person.nullable(),
  detail: z.record(z.string(), z.unknown()),
});

/** GET /admin/cases/:id, and the answer of POST /admin/cases and of every POST /admin/cases/:id/ACTION */
export const caseDetail = z.object({
  ...erasure.shape,
  ...caseSummary.shape,
  blockers: z.array(blocker.extend({ remedy: z.string(), concerns: z.array(concern) })),
  followsId: id.nullable(),
  inventory: z.object({ id, checksum: z.string(), isCurrent: z.boolean() }),
  identity: identityEvidence
    .extend({
      recordedBy: person.nullable().describe('Null when the application vouches for it'),
      verifiedBy: person.nullable(),
      verifiedAt: timestamp.nullable(),
    })
    .nullable(),
  plan: plan.nullable(),
  planChecksum: z.string().nullable(),
  extendedAt: timestamp.nullable(),
  canExtend: z.boolean(),
  canCancel: z.boolean(),
  holds: z.array(hold).describe('Those in force'),
  rulings: z.array(ruling),
  events: z.array(caseEvent),
  workflowUrl: z.string().nullable().describe('The workflow in Temporal Web'),
});

/** POST /admin/cases */
export const staffCaseRequest = erasureRequest.partial({ identity: true });

/** POST /admin/subjects/lookup */
export const subjectQuery = z.strictObject({ address: z.string().trim().min(3).max(320) });
export const subjectList = z.object({
  subjects: z.array(z.object({ subject: z.string(), openCaseId: id.nullable() })),
});

// The bodies of /approve, /verify-identity, /extend and /rulings. /identity takes the evidence.
// /claim, /replan and /rulings/:rulingId/approve take none.
export const approval = z.strictObject({ planChecksum: sha256 });
export const identityVerification = z.strictObject({ caseRevision: z.int32() });
export const extension = z.strictObject({ reason });
export const rulingRequest = z.strictObject({ id, decision, concernIds: z.array(sha256).min(1).max(1000), reason });

/** GET /admin/retention-reviews lists those that are overdue, oldest first. */
export const retentionReviewList = z.object({
  reviews: z.array(z.object({ id, caseId: id, domain: z.string(), dueAt: timestamp })),
});

/** POST /admin/retention-reviews/:id/close. Without `reviewBy`, the retention has ended. */
export const retentionReviewClosing = z.strictObject({ reason, reviewBy: timestamp.optional() });

export type CaseQuery = z.infer<typeof caseQuery>;
export type CaseSummary = z.infer<typeof caseSummary>;
export type CasePage = z.infer<typeof casePage>;
export type CaseCounts = z.infer<typeof caseCounts>;
export type RetentionReview = z.infer<typeof retentionReviewList>['reviews'][number];
export type CaseDetail = z.infer<typeof caseDetail>;
