import { globSync } from 'node:fs';
import { join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { seedCommunity } from '../../examples/community/seed.ts';
import { packagePath } from '../../src/package-root.ts';
import { createDatabase } from './postgres.ts';
import { temporaryFolder } from './run.ts';

/** A seeded community in a database and a folder of its own. */
export async function createCommunity({ accounts = 12, seed = 1 } = {}) {
  const database = await createDatabase();
  const mediaDir = temporaryFolder();
  const { url: databaseUrl, superuserUrl } = database;
  const { demoSubject } = await seedCommunity({ databaseUrl, superuserUrl, mediaDir, accounts, seed });
  return {
    database,
    mediaDir,
    demoSubject,
    inventoryPath: packagePath('examples/community/inventory.yaml'),
    env: { APP_DATABASE_URL: databaseUrl, MEDIA_URL: pathToFileURL(mediaDir).href },
    files: () =>
      globSync('**', { cwd: mediaDir, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map((entry) => relative(mediaDir, join(entry.parentPath, entry.name)))
        .toSorted(),
    /** Every row of the application's tables, as PostgreSQL prints it in JSON. */
    async rows(): Promise<Record<string, any[]>> {
      const tables = await database.query(
        "SELECT relid::regclass::text AS name FROM pg_stat_user_tables WHERE schemaname IN ('public', 'trust')",
      );
      const selects = tables.map(
        ({ name }) => `(SELECT coalesce(json_agg(t ORDER BY t::text), '[]') FROM ${name} t) AS "${name}"`,
      );
      return { ...(await database.query(`SELECT ${selects.join(', ')}`))[0] };
    },
  };
}

/** The number of tallies that differ from a fresh count. */
export const wrongTallies = `SELECT (
  (SELECT count(*) FROM feedback_comments c WHERE (upvotes, votes) <>
    (SELECT coalesce(sum(up::int), 0), count(*) FROM feedback_votes v WHERE v.comment_id = c.id))
  + (SELECT count(*) FROM rating_statistics s WHERE (rating_count, star_total) <>
    (SELECT count(*), coalesce(sum(stars), 0) FROM ratings r WHERE r.station_id = s.station_id AND NOT tombstoned))
  + (SELECT count(*) FROM observations o WHERE helpful_votes <>
    (SELECT count(*) FROM helpfulness_votes v WHERE v.observation_id = o.id))
  + (SELECT count(*) FROM prices p WHERE (backers, challengers) <> (
    SELECT count(*) FILTER (WHERE (p.station_id, p.product, b.contributor_id) IN (
        SELECT station_id, product, contributor_id FROM observations
        UNION SELECT station_id, product, contributor_id FROM confirmations)),
      count(*) FILTER (WHERE (p.station_id, p.product, b.contributor_id) IN (
        SELECT station_id, product, contributor_id FROM disputes))
    FROM account_contributor_bindings b))
)::int AS wrong`;
