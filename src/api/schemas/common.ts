import { z } from 'zod';

export const id = z.guid('must be a whole UUID, of 36 characters').toLowerCase();
export const idParams = z.object({ id });
export const timestamp = z.iso.datetime({ offset: true });
export const sha256 = z.string().regex(/^[0-9a-f]{64}$/, 'Give 64 lower-case hexadecimal digits');
export const subjectKey = z.string().min(1).max(1000).describe("The value of the subject table's key column");
export const noBody = z.strictObject({}).nullish();

/** Text that PostgreSQL can store as it is. */
export function text(maxLength: number): z.ZodString {
  return z
    .string()
    .max(maxLength)
    .regex(/\S/, 'Must not be blank')
    .refine((value) => value.isWellFormed() && !value.includes('\0'), 'Must be valid Unicode, with no NUL');
}

export const reason = text(2000);
export const person = z.object({ id, name: z.string() }).meta({ id: 'Person' });
export const regulation = z.enum(['gdpr', 'ccpa']);
export const stage = z.enum(['scheduled', 'awaiting_approval', 'erasing', 'awaiting_review', 'completed', 'cancelled']);
export const status = z.enum([...stage.options, 'blocked']);
export const identityEvidence = z.strictObject({ method: text(100), reference: text(500) });
export const blocker = z.object({ code: z.string(), message: z.string() });

const ruleReceipt = z.object({
  table: z.string(),
  store: z.string(),
  action: z.enum(['delete', 'redact', 'unlink', 'retain', 'refresh']),
  rows: z.number(),
  objectsPurged: z.number(),
  objectsShared: z.number().describe('Kept, because someone else names them too'),
  basis: z.string().optional(),
  retainedUntil: z.string().optional(),
});

export const scopeReceipt = z.object({ name: z.string(), rules: z.array(ruleReceipt).readonly() });

export const problem = z
  .looseObject({
    type: z.string(),
    status: z.number(),
    code: z.string(),
    title: z.string(),
    detail: z.string(),
    remedy: z.string(),
    caseId: id.optional().describe('The open case, for `case_open`'),
  })
  .meta({ id: 'Problem', description: 'An RFC 9457 problem. `code` is stable.' });

export type Person = z.infer<typeof person>;
export type Status = z.infer<typeof status>;
export type Problem = z.infer<typeof problem>;
