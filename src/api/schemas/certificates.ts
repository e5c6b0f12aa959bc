import { z } from 'zod';
import { id, person, regulation, scopeReceipt, sha256, timestamp } from './common.ts';

/** What is signed. Staff's free text is left out, since it could name the subject; `manifestChecksum` binds it. */
export const certificate = z.object({
  version: z.literal(1),
  caseId: id,
  followsCaseId: id.nullable().describe('The completed case after which records came back'),
  regulation,
  receivedAt: timestamp,
  deadline: timestamp,
  readBackAt: timestamp,
  completedAt: timestamp,
  inventoryChecksum: z.string(),
  manifestChecksum: sha256,
  scopes: z
    .array(scopeReceipt.extend({ description: z.string().optional(), status: z.enum(['completed', 'dropped']) }))
    .describe('The totals of all executions. A retained table has its `basis` and `retainedUntil`'),
  uncountedExecutions: z
    .number()
    .describe('Superseded executions whose database was given up, and whose counts are missing'),
  rulings: z.array(z.object({ kind: z.string(), decision: z.string(), concerns: z.number() })),
  outcomes: z.array(
    z.object({ domain: z.string(), outcome: z.string(), reviewBy: timestamp.optional(), evidenceSha256: sha256 }),
  ),
  proposer: person,
  reviewer: person,
  outside: z.array(z.string()).describe('What Quietus cannot reach'),
  meaning: z.string().describe('What completion means, and what it does not'),
});

/** GET /v1/erasures/:id/certificate */
export const signedCertificate = z.object({
  jws: z.string().describe('The certificate itself, as a compact JWS. It never changes'),
  keyId: z.string(),
  certificate: certificate.describe('The payload of `jws`, for display'),
});

/** GET /.well-known/jwks.json */
export const publishedKeys = z.object({
  keys: z.array(
    z.object({ kty: z.string(), crv: z.string(), x: z.string(), kid: z.string(), alg: z.string(), use: z.string() }),
  ),
});

export type Certificate = z.infer<typeof certificate>;
export type SignedCertificate = z.infer<typeof signedCertificate>;
export type PublishedKeys = z.infer<typeof publishedKeys>;
