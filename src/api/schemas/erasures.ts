import { z } from 'zod';
import {
  blocker,
  id,
  identityEvidence,
  person,
  regulation,
  scopeReceipt,
  status,
  subjectKey,
  timestamp,
} from './common.ts';

const clockSkewMs = 5 * 60_000;

/** POST /v1/erasures */
export const erasureRequest = z.strictObject({
  id: id.describe("The case's ID, chosen by the caller so that a retry is safe"),
  subject: subjectKey,
  identity: identityEvidence.describe("How the requester proved to be the account's owner"),
  receivedAt: timestamp
    .refine((at) => Date.parse(at) <= Date.now() + clockSkewMs, 'Must not be in the future')
    .refine((at) => !(Date.parse(at) < 0), 'Must not be before 1970')
    .optional(),
  notBefore: timestamp.refine((at) => !(Date.parse(at) < 0), 'Must not be before 1970').optional(),
  regulation: regulation.optional().describe('Decides the deadline. gdpr by default'),
});

const scopeStatus = z.enum(['enqueued', 'completed']);

export const acknowledgement = z.object({
  status: z.enum(['deleted', 'accepted']),
  erasure: z.object({ request: id, scopes: z.array(z.object({ name: z.string(), status: scopeStatus })) }),
});

/** GET /v1/erasures/:id, and the answer of POST /v1/erasures/:id/resume and /cancel */
export const erasure = z.object({
  id,
  status,
  revision: z.number(),
  blockers: z.array(blocker),
  regulation,
  receivedAt: timestamp,
  deadline: timestamp,
  notBefore: timestamp.nullable(),
  revokedAt: timestamp.nullable(),
  closedAt: timestamp.nullable(),
  execution: z
    .object({ id, verifiedAt: timestamp.nullable(), scopes: z.array(scopeReceipt.extend({ status: scopeStatus })) })
    .nullable(),
});

/** GET /v1/erasures/:id/report */
export const report = z.object({
  id,
  status,
  receivedAt: timestamp,
  closedAt: timestamp.nullable(),
  inventoryChecksum: z.string(),
  scopes: z
    .array(
      scopeReceipt.extend({
        description: z.string().optional(),
        status: z
          .enum([...scopeStatus.options, 'dropped'])
          .describe('`dropped`: a newer inventory left it out, so the last execution did not read it back'),
        readBackAt: timestamp.nullable(),
      }),
    )
    .describe('The totals of all executions'),
  uncountedExecutions: z
    .number()
    .describe('Executions whose counts could not be read, and are missing from the totals'),
  rulings: z.array(z.object({ kind: z.string(), decision: z.string(), concerns: z.number(), reason: z.string() })),
  outside: z.array(z.string()).describe('What Quietus cannot reach'),
  handling: z
    .object({
      manifestChecksum: z.string(),
      proposer: person,
      reviewer: person,
      tasks: z.array(z.object({ domain: z.string(), outcome: z.string(), reviewBy: timestamp.optional() })),
    })
    .nullable(),
  meaning: z.string(),
});

/** POST /v1/suppressions/check */
export const suppressionQuery = z.strictObject({ identifier: z.string().min(1).max(63), value: z.string().max(1000) });
export const suppression = z.object({ suppressed: z.boolean() });

export type ErasureRequest = z.infer<typeof erasureRequest>;
export type Acknowledgement = z.infer<typeof acknowledgement>;
export type Erasure = z.infer<typeof erasure>;
export type Report = z.infer<typeof report>;
