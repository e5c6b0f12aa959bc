-- Fills schema.sql from the settings community.accounts and community.seed. The same two give the same rows, but for
-- times, which lie shortly before now so that no retention rule is due.

CREATE FUNCTION pg_temp.token(label text) RETURNS text LANGUAGE sql STABLE
  AS $$ SELECT md5(current_setting('community.seed') || '/' || label) $$;
CREATE FUNCTION pg_temp.pick(label text, choices bigint) RETURNS bigint LANGUAGE sql STABLE
  AS $$ SELECT 1 + ('x' || left(pg_temp.token(label), 12))::bit(48)::bigint % choices $$;

CREATE TEMP TABLE size ON COMMIT DROP AS
SELECT accounts, 2 + accounts / 10 AS stations, ARRAY['diesel', 'petrol', 'lpg'] AS products
FROM (SELECT current_setting('community.accounts')::int AS accounts) AS setting;
ANALYZE size;

INSERT INTO stations (name) SELECT 'Station ' || n FROM size, generate_series(1, stations) AS n;
INSERT INTO rating_statistics (station_id) SELECT id FROM stations;
INSERT INTO prices (station_id, product) SELECT id, unnest(products) FROM stations, size;

-- Account

INSERT INTO accounts (alias, home_postcode, created_at)
SELECT format('spotter-%s-%s', n, left(pg_temp.token('alias' || n), 6)), 9999 + pg_temp.pick('postcode' || n, 90000),
  now() - (30 + pg_temp.pick('joined' || n, 700)) * interval '1 day'
FROM size, generate_series(1, accounts) AS n;

INSERT INTO account_addresses (account_id, address, verified)
SELECT id, format('%s-%s-%s@community.example', kind, id, left(pg_temp.token(kind || id), 6)), kind = 'member'
FROM accounts, unnest(ARRAY['member', 'pending']) AS kind WHERE kind = 'member' OR id % 3 = 0 ORDER BY id, kind;

INSERT INTO account_provider_links SELECT 'example-id', pg_temp.token('provider' || id), id FROM accounts;
INSERT INTO account_key_credentials
SELECT id, pg_temp.token('lookup' || id), pg_temp.token('salt' || id), pg_temp.token('verifier' || id), created_at
FROM accounts;

-- As people type them.
INSERT INTO code_verifiers
SELECT pg_temp.token('code' || id), initcap(address) || ' ', now() + interval '1 hour' FROM account_addresses WHERE verified;

-- Devices are numbered in a ring. Each answers those just after it, which are its own account's and other people's.
CREATE TEMP TABLE devices ON COMMIT DROP AS
SELECT row_number() OVER (ORDER BY id, device) AS n, count(*) OVER () AS ring, id AS account_id, alias,
  'ctr_' || left(pg_temp.token(format('device%s/%s', id, device)), 20) AS contributor_id
FROM accounts, generate_series(1, CASE WHEN id % 3 = 0 THEN 3 WHEN id % 4 = 0 THEN 2 ELSE 1 END) AS device;
ANALYZE devices;

INSERT INTO account_contributor_bindings (contributor_id, account_id) SELECT contributor_id, account_id FROM devices;
INSERT INTO sessions SELECT pg_temp.token('session' || n), account_id, now() + interval '30 days' FROM devices;
INSERT INTO account_binding_audit (account_id, event, created_at)
SELECT account_id, 'device_bound', now() - pg_temp.pick('bound' || n, 28) * interval '1 day' FROM devices ORDER BY n;
INSERT INTO account_link_audit (account_id, event, created_at)
SELECT id, 'provider_linked', now() - pg_temp.pick('linked' || id, 28) * interval '1 day' FROM accounts ORDER BY id;
INSERT INTO account_recovery_audit (account_id, event)
SELECT id, 'key_used' FROM accounts WHERE id % 3 = 0 ORDER BY id;

-- Identity

INSERT INTO contributor_device_keys (contributor_id, public_key)
SELECT contributor_id, pg_temp.token('key' || n) FROM devices ORDER BY n;
INSERT INTO contributor_challenges SELECT pg_temp.token('challenge' || n), n, now() + interval '1 hour' FROM devices;
INSERT INTO contributor_nonces
SELECT contributor_id, pg_temp.token(format('nonce%s/%s', n, k)), now() + interval '1 hour'
FROM devices, generate_series(1, 2) AS k;

-- Social. Comment n and observation n are device n's.

INSERT INTO feedback_comments (station_id, contributor_id, alias, body)
SELECT pg_temp.pick('comment' || n, stations), contributor_id, alias,
  (ARRAY['The sign matched the pump.', 'Long queue on my way to work.', 'The air hose is broken.'])[pg_temp.pick('body' || n, 3)]
FROM devices, size ORDER BY n;

INSERT INTO feedback_replies (comment_id, contributor_id, alias, body)
SELECT 1 + n % ring, contributor_id, alias, 'Same when I went. - ' || alias FROM devices ORDER BY n;

INSERT INTO feedback_votes
SELECT 1 + (n + k) % ring, contributor_id, pg_temp.pick(format('vote%s/%s', n, k), 4) > 1
FROM devices, generate_series(0, 3) AS k;

INSERT INTO ratings (station_id, contributor_id, stars)
SELECT pg_temp.pick('rated' || n, stations), contributor_id, pg_temp.pick('stars' || n, 5) FROM devices, size ORDER BY n;

-- Community

INSERT INTO observations (station_id, product, contributor_id, price_cents, observed_at)
SELECT pg_temp.pick('seen' || n, stations), products[pg_temp.pick('product' || n, 3)], contributor_id,
  140 + pg_temp.pick('price' || n, 60), now() - pg_temp.pick('when' || n, 10000) * interval '1 minute'
FROM devices, size ORDER BY n;

INSERT INTO confirmations
SELECT o.id, d.contributor_id, o.station_id, o.product FROM devices d JOIN observations o ON o.id = 1 + (n + 2) % ring;
INSERT INTO disputes
SELECT o.id, d.contributor_id, o.station_id, o.product, o.price_cents + 5
FROM devices d JOIN observations o ON o.id = 1 + (n + 3) % ring WHERE n % 2 = 0;
INSERT INTO helpfulness_votes SELECT 1 + (n + k) % ring, contributor_id FROM devices, generate_series(1, 2) AS k;

-- Every twentieth account moderates, beginning with the third.
INSERT INTO moderation_cases (observation_id, reporter_contributor_id, report, actor_account_id, action)
SELECT 1 + (n + 3) % ring, contributor_id, 'I was there, and this price is wrong.',
  3 + 20 * (pg_temp.pick('moderator' || n, 1 + (accounts - 3) / 20) - 1) * (n > 10)::int, 'dismissed'
FROM devices, size WHERE n % 2 = 0 ORDER BY n;

-- Media. Past the first few hundred, few devices send photos, so that a large community is not mostly files.

INSERT INTO evidence_sessions (contributor_id, station_id)
SELECT contributor_id, station_id FROM observations WHERE id <= 200 OR id % 100 = 0 ORDER BY id;
INSERT INTO evidence_objects (session_id, storage_key)
SELECT id, CASE WHEN accepted THEN pg_temp.token('photo' || id) || '.svg' END
FROM evidence_sessions, unnest(ARRAY[true, false]) AS accepted WHERE accepted OR id % 2 = 0 ORDER BY id, accepted;
INSERT INTO evidence_copies (storage_key, object_id)
SELECT pg_temp.token('copy' || id) || '.svg', id FROM evidence_objects WHERE storage_key IS NOT NULL;
INSERT INTO trust.duplicate_signal_hashes (contributor_id, hash, created_at)
SELECT contributor_id, pg_temp.token('hash' || id), now() - pg_temp.pick('hashed' || id, 28) * interval '1 day'
FROM evidence_sessions ORDER BY id;
INSERT INTO training_consents (contributor_id, status) SELECT contributor_id, 'granted' FROM evidence_sessions WHERE id % 2 = 1;
INSERT INTO training_derivatives
SELECT pg_temp.token('derivative' || o.id) || '.svg', contributor_id, o.id
FROM evidence_objects o JOIN evidence_sessions s ON s.id = o.session_id JOIN training_consents USING (contributor_id);

-- Queue and exports

INSERT INTO jobs (kind, payload)
SELECT 'weekly_digest', jsonb_build_object('owner', jsonb_build_object('account_id', id)) FROM accounts ORDER BY id;
INSERT INTO jobs (kind, payload)
SELECT 'score_observation', jsonb_build_object('owner', jsonb_build_object('contributor_id', contributor_id), 'observation', n)
FROM devices ORDER BY n;
INSERT INTO jobs (kind, payload) SELECT 'refresh_station', jsonb_build_object('station', id) FROM stations ORDER BY id;
INSERT INTO job_deduplication_keys
SELECT concat_ws('/', kind, payload #>> '{owner,account_id}', payload #>> '{owner,contributor_id}', payload ->> 'station'), id
FROM jobs;

INSERT INTO export_ledger (account_id, archive_key)
SELECT id, pg_temp.token('export' || id) || '.json' FROM accounts WHERE id % 3 = 0 AND (id <= 200 OR id % 100 = 0) ORDER BY id;

-- Tallies

ANALYZE;

UPDATE feedback_comments c SET (upvotes, votes) =
  (SELECT count(*) FILTER (WHERE up), count(*) FROM feedback_votes WHERE comment_id = c.id);
UPDATE rating_statistics s SET (rating_count, star_total) =
  (SELECT count(stars), coalesce(sum(stars), 0) FROM ratings WHERE station_id = s.station_id);
UPDATE observations o SET helpful_votes = (SELECT count(*) FROM helpfulness_votes WHERE observation_id = o.id);
UPDATE prices p SET backers = price_backers(station_id, product), challengers = price_challengers(station_id, product),
  price_cents = (
    SELECT price_cents FROM observations o WHERE (o.station_id, o.product) = (p.station_id, p.product)
    ORDER BY observed_at DESC, id DESC LIMIT 1
  );
