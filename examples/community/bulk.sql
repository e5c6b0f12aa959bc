-- Adds community.nonces, community.comments and community.votes rows to the first device of community.account.

CREATE TEMP TABLE pair ON COMMIT DROP AS
SELECT own, contributor_id, alias FROM unnest(ARRAY[true, false]) AS own, LATERAL (
  SELECT contributor_id, alias FROM account_contributor_bindings JOIN accounts ON id = account_id
  WHERE (account_id = current_setting('community.account')::bigint) = own ORDER BY contributor_id LIMIT 1
) AS device;

DO $$ BEGIN
  IF NOT EXISTS (SELECT FROM pair WHERE own) THEN RAISE 'That account does not exist, or has no device.'; END IF;
END $$;

INSERT INTO contributor_nonces
SELECT contributor_id, gen_random_uuid(), now() + interval '1 hour'
FROM pair, generate_series(1, current_setting('community.nonces')::int) WHERE own;

INSERT INTO feedback_comments (station_id, contributor_id, alias, body)
SELECT 1, contributor_id, alias, 'Visit ' || n
FROM pair, generate_series(1, current_setting('community.comments')::int) AS n WHERE own;

WITH liked AS (
  INSERT INTO feedback_comments (station_id, contributor_id, alias, body, upvotes, votes)
  SELECT 1, contributor_id, alias, 'Tip ' || n, 1, 1
  FROM pair, generate_series(1, current_setting('community.votes')::int) AS n WHERE NOT own
  RETURNING id
)
INSERT INTO feedback_votes SELECT id, contributor_id, true FROM liked, pair WHERE own;

ANALYZE contributor_nonces, feedback_comments, feedback_votes;
