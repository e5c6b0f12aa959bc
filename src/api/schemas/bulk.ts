import { z } from 'zod';
import { id, problem, sha256 } from './common.ts';
import { handling, proposal, proposalRequest, receipt, reviewRequest } from './handling.ts';

const many = <Item extends z.ZodType>(item: Item): z.ZodArray<Item> => z.array(item).min(1).max(100);

/** One result for each item, in the order sent. Each has a `value` or a `problem`, whatever became of the others. */
function resultsOf<Value extends z.ZodType>(value: Value): z.ZodType<Results<z.output<Value>>> {
  const result = z.object({ id, value: value.optional(), problem: problem.optional() });
  return z.object({ results: z.array(result) }) as z.ZodType<Results<z.output<Value>>>;
}

/** POST /admin/bulk/inspect and /admin/bulk/claim. A result's `id` is its case's. */
export const caseSelection = z.strictObject({ caseIds: many(id) });
export const inspections = resultsOf(handling);
export const claims = resultsOf(z.literal('claimed'));

/** POST /admin/bulk/propose. A result's `id` is its proposal's. */
export const bulkProposal = proposalRequest.pick({ reason: true, tasks: true }).extend({
  proposals: many(proposalRequest.pick({ id: true, executionId: true, caseRevision: true }).extend({ caseId: id })),
});
export const proposals = resultsOf(proposal.pick({ caseId: true, status: true, manifestChecksum: true }));

/** POST /admin/bulk/review. A result's `id` is its proposal's. */
export const bulkReview = reviewRequest
  .omit({ manifestChecksum: true })
  .extend({ proposals: many(z.strictObject({ id, manifestChecksum: sha256 })) });
export const reviews = resultsOf(z.union([receipt, z.literal('pending')]));

export interface Result<Value> {
  id: string;
  value?: Value;
  problem?: z.infer<typeof problem>;
}

export interface Results<Value> {
  results: Result<Value>[];
}

export type BulkProposal = z.infer<typeof bulkProposal>;
export type BulkReview = z.infer<typeof bulkReview>;
