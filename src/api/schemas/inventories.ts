import { z } from 'zod';
import { id, person, sha256, text, timestamp } from './common.ts';

const inventorySummary = z.object({
  id,
  checksum: sha256,
  status: z.enum(['proposed', 'current', 'superseded']),
  version: z.number().nullable(),
  proposedBy: person,
  proposedAt: timestamp,
  approvedBy: person.nullable(),
  frozenAt: timestamp.nullable(),
});

/** GET /admin/inventories, newest first */
export const inventoryList = z.object({ inventories: z.array(inventorySummary) });

/** GET /admin/inventories/current and /:id, and the answer of both POSTs */
export const inventoryDetail = inventorySummary.extend({
  source: z.string(),
  scopes: z.array(
    z.object({
      name: z.string(),
      description: z.string().optional(),
      rules: z.array(
        z.object({ table: z.string(), store: z.string(), action: z.string(), revoke: z.boolean(), depth: z.number() }),
      ),
    }),
  ),
  outside: z.array(z.string()),
  diff: z
    .string()
    .describe('A unified diff of the meaning, against the current inventory or the one that this replaced'),
});

/** POST /admin/inventories */
export const inventoryProposal = z.strictObject({ source: text(1_000_000).describe('The YAML text') });

/** POST /admin/inventories/:id/approve */
export const inventoryApproval = z.strictObject({ checksum: sha256 });

export type InventoryList = z.infer<typeof inventoryList>;
export type InventoryDetail = z.infer<typeof inventoryDetail>;
