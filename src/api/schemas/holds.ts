import { z } from 'zod';
import { id, person, reason, subjectKey, timestamp } from './common.ts';

const kind = z.enum(['legal', 'investigative']);

/** POST /admin/holds answers with the hold, once running batches have stopped. */
export const holdRequest = z
  .strictObject({ id, kind, reason, subject: subjectKey.optional(), caseId: id.optional() })
  .refine(({ subject, caseId }) => (subject === undefined) !== (caseId === undefined), 'Give either subject or caseId');

/** Also the answer of POST /admin/holds/:id/lift */
export const hold = z.object({
  id,
  kind,
  subject: z.string(),
  reason: z.string(),
  placedBy: person,
  placedAt: timestamp,
  acknowledgedAt: timestamp.nullable(),
  liftedAt: timestamp.nullable(),
});

/** GET /admin/holds lists those in force. */
export const holdList = z.object({ holds: z.array(hold) });

export type Hold = z.infer<typeof hold>;
