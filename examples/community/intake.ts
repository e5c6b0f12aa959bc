import Fastify, { type FastifyInstance } from 'fastify';
import type { Pool } from 'pg';
import type { Quietus } from '../../src/client/index.ts';
import type { Item } from './outbox.ts';

const name = { type: 'string', minLength: 1, maxLength: 200 };
const item = {
  type: 'object',
  required: ['id', 'owner', 'report'],
  properties: { id: name, owner: name, report: { type: 'object' } },
};

// The key makes a second delivery of an item harmless. The inventory's `queue` scope erases both rows.
const enqueue = `
  WITH job AS (
    INSERT INTO jobs (kind, payload)
    SELECT 'record_report', jsonb_build_object('owner', jsonb_build_object('contributor_id', $1::text), 'report', $2::jsonb)
    WHERE NOT EXISTS (SELECT FROM job_deduplication_keys WHERE key = $3) RETURNING id)
  INSERT INTO job_deduplication_keys (key, job_id) SELECT $3, id FROM job`;

/** Takes in the reports that phones queued while offline. A real endpoint would authenticate the device first. */
export function intake(quietus: Quietus, database: Pool): FastifyInstance {
  const app = Fastify();
  app.post<{ Body: Item }>('/reports', { schema: { body: item } }, async ({ body: { id, owner, report } }, reply) => {
    const suppressed = await quietus.isSuppressed('contributor', owner).catch(() => 'unknown' as const);
    // Taking the item could undo an erasure, and refusing it could lose a living user's work. So it waits.
    if (suppressed === 'unknown') return reply.status(503).send({ code: 'try_later' });
    if (suppressed) return reply.status(410).send({ code: 'owner_erased' });
    await database.query(enqueue, [owner, report, `report:${owner}:${id}`]);
    return reply.status(202).send({ code: 'queued' });
  });
  return app;
}
