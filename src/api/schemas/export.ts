import { z } from 'zod';
import { id, regulation, status, timestamp } from './common.ts';

const name = z.string().nullable();

/** GET /admin/export */
export const exportQuery = z
  .strictObject({
    from: z.iso.date().describe('The first day of receipt, in UTC'),
    to: z.iso.date().describe('The last, included'),
    after: id.optional().describe("The previous page's `next`"),
  })
  .refine(({ from, to }) => from <= to, { path: ['to'], error: 'Must not be before `from`' });

/** In the order of the CSV's columns. */
export const exportedCase = z.object({
  caseId: id,
  origin: z.string(),
  followsCaseId: id.nullable(),
  status,
  regulation,
  receivedAt: timestamp,
  deadline: timestamp,
  extendedAt: timestamp.nullable(),
  deadlineOutcome: z.enum(['met', 'missed', 'pending', 'cancelled']),
  revokedAt: timestamp.nullable(),
  erasedAt: timestamp.nullable().describe('When the current execution was read back clean'),
  closedAt: timestamp.nullable(),
  approverId: id.nullable().describe("Who approved the current execution's plan, if it needed that"),
  approver: name,
  proposerId: id.nullable(),
  proposer: name,
  reviewerId: id.nullable(),
  reviewer: name,
  inventoryChecksum: z.string(),
  planChecksum: z.string().nullable(),
  manifestChecksum: z.string().nullable(),
});

export const exportPage = z.object({ cases: z.array(exportedCase), next: id.nullable() });

export type ExportedCase = z.infer<typeof exportedCase>;
export type ExportPage = z.infer<typeof exportPage>;
