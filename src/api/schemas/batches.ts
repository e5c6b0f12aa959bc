import { z } from 'zod';
import { id, problem, status } from './common.ts';
import { erasureRequest } from './erasures.ts';

export const maxBatchSize = 250;
export const listedRequest = erasureRequest.omit({ id: true });

/** POST /v1/erasures/batch */
export const batchRequest = z.strictObject({
  dryRun: z.boolean().optional().describe('Say what would happen, and open nothing'),
  requests: z.array(listedRequest).min(1).max(maxBatchSize),
});

const batchResult = z.object({
  outcome: z
    .enum(['ready', 'opened', 'has_case', 'left_alone', 'refused'])
    .describe('`left_alone`: the key has an earlier case, and the request may not be meant for its account of today'),
  caseId: id.optional(),
  status: status.optional().describe('Of the earlier case'),
  problem: problem.optional(),
});

export const batchResults = z.object({ results: z.array(batchResult).describe('In the order of the requests') });

export type ListedRequest = z.infer<typeof listedRequest>;
export type BatchResult = z.infer<typeof batchResult>;
