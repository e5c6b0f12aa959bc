import { z } from 'zod';
import { handlingDomains } from '../../inventory/format.ts';
import { caseSummary } from './cases.ts';
import { id, person, reason, sha256, text, timestamp } from './common.ts';

const domain = z.enum(handlingDomains);
const decision = z.enum(['complete_handling', 'reject']);

export const task = z.strictObject({
  domain,
  systemScope: text(500),
  policyRef: text(500),
  evidenceRef: text(500),
  evidenceSha256: sha256,
  outcome: z.enum(['documented_retention', 'documented_erasure', 'unknown']),
  reviewBy: timestamp.optional().describe('In the future, and for documented_retention alone'),
});

/** POST /admin/privacy-system-handling/cases/:caseId answers with the proposal. */
export const proposalRequest = z.strictObject({
  id,
  executionId: id,
  caseRevision: z.int32(),
  reason,
  tasks: z.array(task).max(20).describe('Each of the seven domains, exactly once'),
});

/** POST /admin/privacy-system-handling/:id/review answers 200 with the receipt, or 202 with `undecided`. */
export const reviewRequest = z.strictObject({ manifestChecksum: sha256, decision, reason });
export const undecided = z.object({ status: z.literal('pending'), proposalId: id });

export const receipt = z.object({
  caseId: id,
  proposalId: id,
  executionId: id,
  manifestChecksum: sha256,
  decision,
  outcome: z.enum(['accepted', 'rejected']),
  reason: z.string(),
  proposerId: id,
  reviewerId: id,
  decidedAt: timestamp,
  meaning: z.string().describe('What completion meant when the proposal was made'),
});

export const proposal = z.object({
  id,
  caseId: id,
  executionId: id,
  caseRevision: z.number(),
  status: z.enum(['pending', 'superseded', 'accepted', 'rejected']),
  proposer: person,
  reason: z.string(),
  tasks: z.array(task),
  manifest: z.string().describe('JSON. manifestChecksum is the SHA-256 of exactly this text'),
  manifestChecksum: sha256,
  createdAt: timestamp,
  reviewer: person.nullable(),
  receipt: receipt.nullable(),
});

const verdict = z.object({
  eligible: z.boolean(),
  reasons: z.array(z.object({ code: z.string(), message: z.string(), remedy: z.string() })),
});

/** GET /admin/privacy-system-handling/cases/:caseId */
export const handling = z.object({
  case: caseSummary,
  eligibility: z
    .object({ propose: verdict, complete: verdict, reject: verdict })
    .describe('For the caller, and the pending proposal. The stores are read only when a command is sent'),
  defaults: z.array(
    z.object({
      domain,
      systemScope: z.string().optional(),
      policyRef: z.string().optional(),
      reviewBy: timestamp.optional(),
    }),
  ),
  meaning: z.string(),
  proposals: z.array(proposal).describe('Newest first'),
});

export type Task = z.infer<typeof task>;
export type ReviewRequest = z.infer<typeof reviewRequest>;
export type Receipt = z.infer<typeof receipt>;
export type Proposal = z.infer<typeof proposal>;
export type Handling = z.infer<typeof handling>;
