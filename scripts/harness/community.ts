import { asOwner } from '../../src/control/owner.ts';

export type Row = Readonly<Record<string, unknown>>;
export type Tables = Record<string, Row[]>;

/** Every row of the community's tables, as PostgreSQL prints it in JSON. */
export function everyRow(databaseUrl: string): Promise<Tables> {
  return asOwner(databaseUrl, async (client) => {
    const tables = await client.query<{ name: string }>(
      "SELECT relid::regclass::text AS name FROM pg_stat_user_tables WHERE schemaname IN ('public', 'trust')",
    );
    const selects = tables.rows.map(
      ({ name }) => `(SELECT coalesce(json_agg(t ORDER BY t::text), '[]') FROM ${name} t) AS "${name}"`,
    );
    return { ...(await client.query<Tables>(`SELECT ${selects.join(', ')}`)).rows[0] };
  });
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
