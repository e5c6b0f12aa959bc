import { z } from 'zod';
import { blocker, id, person, reason, scopeReceipt, timestamp } from './common.ts';

const maxRulings = 3000;
const blockers = z.array(blocker).readonly();

const storeState = z.object({
  name: z.string(),
  state: z.enum(['current', 'needs_replay', 'unavailable']),
  behind: z.number().describe('At most this many executions must be replayed'),
  message: z.string().nullable().describe('What is wrong, and what to do'),
});

const controlRestore = z.object({
  id,
  detectedAt: timestamp,
  newestLostAt: timestamp.describe('When the newest execution that the control database has lost was created'),
  message: z.string(),
});

/** GET /admin/ledger, and the answer of POST /admin/ledger/acknowledge-restore. The stores are read for each request. */
export const ledgerStatus = z.object({
  ok: z.boolean().describe('Every store is current, and destructive work is not stopped'),
  executions: z.number().describe('The verified executions in the ledger'),
  stores: z.array(storeState).readonly(),
  controlRestore: controlRestore.nullable().describe('While it is set, no case, sweep or replay changes anything'),
  lastSweepAt: timestamp.nullable().describe('When a sweep last ran every retention rule to its end'),
  sweepIntervalMs: z.number().nullable().describe('Null when the inventory has no retention rules'),
});

export const restoreAcknowledgement = z.strictObject({ id, reason });

const caseIds = z.array(id).max(maxRulings).default([]);

/** POST /admin/replays. With `confirm` or `exclude`, it waits for POST /admin/replays/:id/approve by someone else. */
export const replayRequest = z
  .strictObject({
    all: z.boolean().default(false).describe('Ignore the journals, and use only IDs and stored object keys'),
    confirm: caseIds.describe('Ambiguous cases in which the account that has the key is the erased person'),
    exclude: caseIds.describe('Ambiguous cases in which it is someone else'),
  })
  .refine(
    ({ confirm, exclude }) => new Set(confirm).isDisjointFrom(new Set(exclude)),
    'A case cannot be both confirmed and excluded',
  );

export const replay = z.object({
  id,
  status: z.enum(['awaiting_approval', 'running', 'completed', 'failed']),
  all: z.boolean(),
  confirm: z.array(id),
  exclude: z.array(id),
  requestedBy: person,
  approvedBy: person.nullable(),
  createdAt: timestamp,
  finishedAt: timestamp.nullable(),
  progress: z.number().describe('The share of its part of the ledger that it has been through, from 0 to 1'),
  cases: z.object({
    current: z.number().describe('Needed nothing'),
    replayed: z.number(),
    reused: z.number().describe("Skipped, since the key is someone else's now"),
    blocked: z.number().describe('Held, ambiguous or otherwise not erased. Any of these fails the replay'),
  }),
  scopes: z.array(scopeReceipt).readonly().describe('What it has erased'),
  blockers: blockers.describe('What stops the replay as a whole. While it runs, an outage that it is waiting out'),
});

export const findingsQuery = z.object({ after: id.optional().describe("The last page's `nextAfter`") });

/** GET /admin/replays/:id, and the answer of the two POSTs. */
export const replayDetail = replay.extend({
  findings: z.array(z.object({ caseId: id, result: z.enum(['reused', 'blocked']), blockers })),
  nextAfter: id.nullable(),
});

/** GET /admin/replays lists the newest 100. */
export const replayList = z.object({ replays: z.array(replay) });

/** POST /admin/sweeps, and GET /admin/sweeps/:id */
export const sweep = z.object({
  id,
  status: z.enum(['running', 'completed', 'failed']),
  requestedBy: person.nullable().describe('Null when the Schedule started it'),
  createdAt: timestamp,
  finishedAt: timestamp.nullable(),
  rules: scopeReceipt.shape.rules,
  undated: z
    .array(z.object({ table: z.string(), rows: z.number() }))
    .readonly()
    .describe('Rows whose `after` is null, which no sweep will take'),
  blockers: blockers.describe('What stopped some of the rules. The others ran'),
});

/** GET /admin/sweeps lists the newest 100. */
export const sweepList = z.object({ sweeps: z.array(sweep) });

export type LedgerStatus = z.infer<typeof ledgerStatus>;
export type Replay = z.infer<typeof replay>;
export type ReplayDetail = z.infer<typeof replayDetail>;
export type Sweep = z.infer<typeof sweep>;
