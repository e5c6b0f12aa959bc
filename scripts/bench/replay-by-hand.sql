-- The community's erasure as an engineer would write it for a list of account keys, in the temporary table `gone`:
-- one statement for each table, in one transaction. It ends with the files to remove.
CREATE TEMP TABLE devices AS SELECT contributor_id FROM account_contributor_bindings WHERE account_id IN (TABLE gone);
ANALYZE gone, devices;
CREATE TEMP TABLE objects AS
SELECT o.* FROM evidence_objects o JOIN evidence_sessions s ON s.id = o.session_id WHERE s.contributor_id IN (TABLE devices);
CREATE TEMP TABLE files AS
SELECT 'final/' || storage_key AS path FROM objects WHERE storage_key IS NOT NULL
UNION ALL SELECT 'quarantine/' || id FROM objects
UNION ALL SELECT 'copies/' || storage_key FROM evidence_copies WHERE object_id IN (SELECT id FROM objects)
UNION ALL SELECT 'training/' || storage_key FROM training_derivatives WHERE contributor_id IN (TABLE devices)
UNION ALL SELECT 'exports/' || archive_key FROM export_ledger WHERE account_id IN (TABLE gone) AND archive_key IS NOT NULL;

DELETE FROM sessions WHERE account_id IN (TABLE gone);
DELETE FROM account_provider_links WHERE account_id IN (TABLE gone);
DELETE FROM code_verifiers
WHERE lower(btrim(address)) IN (SELECT lower(btrim(address)) FROM account_addresses WHERE verified AND account_id IN (TABLE gone));
UPDATE account_key_credentials SET unsalted_lookup = NULL, salt = NULL, salted_verifier = NULL WHERE account_id IN (TABLE gone);
DELETE FROM account_addresses WHERE account_id IN (TABLE gone);
DELETE FROM account_contributor_bindings WHERE account_id IN (TABLE gone);
UPDATE accounts SET status = 'deleted', alias = 'former-' || gen_random_uuid(), home_postcode = NULL WHERE id IN (TABLE gone);
DELETE FROM contributor_device_keys WHERE contributor_id IN (TABLE devices);
DELETE FROM contributor_nonces WHERE contributor_id IN (TABLE devices);

UPDATE feedback_comments SET contributor_id = NULL, alias = 'former-' || gen_random_uuid(), body = NULL, tombstoned = true
WHERE contributor_id IN (TABLE devices);
UPDATE feedback_replies SET contributor_id = NULL, alias = 'former-' || gen_random_uuid(), body = NULL, tombstoned = true
WHERE contributor_id IN (TABLE devices);
CREATE TEMP TABLE rated AS WITH changed AS (
  UPDATE ratings SET contributor_id = NULL, stars = NULL, tombstoned = true WHERE contributor_id IN (TABLE devices) RETURNING station_id)
SELECT DISTINCT * FROM changed;
UPDATE rating_statistics s
SET (rating_count, star_total) = (SELECT count(stars), coalesce(sum(stars), 0) FROM ratings WHERE station_id = s.station_id)
WHERE station_id IN (TABLE rated);
CREATE TEMP TABLE voted AS WITH changed AS (
  DELETE FROM feedback_votes WHERE contributor_id IN (TABLE devices) RETURNING comment_id)
SELECT DISTINCT * FROM changed;
UPDATE feedback_comments c
SET (upvotes, votes) = (SELECT count(*) FILTER (WHERE up), count(*) FROM feedback_votes WHERE comment_id = c.id)
WHERE id IN (TABLE voted);

CREATE TEMP TABLE priced AS WITH
  o AS (UPDATE observations SET contributor_id = 'anon-' || gen_random_uuid() WHERE contributor_id IN (TABLE devices) RETURNING station_id, product),
  c AS (UPDATE confirmations SET contributor_id = 'anon-' || gen_random_uuid() WHERE contributor_id IN (TABLE devices) RETURNING station_id, product),
  d AS (UPDATE disputes SET contributor_id = 'anon-' || gen_random_uuid() WHERE contributor_id IN (TABLE devices) RETURNING station_id, product)
TABLE o UNION TABLE c UNION TABLE d;
UPDATE prices SET backers = price_backers(station_id, product), challengers = price_challengers(station_id, product)
WHERE (station_id, product) IN (TABLE priced);
CREATE TEMP TABLE helped AS WITH changed AS (
  DELETE FROM helpfulness_votes WHERE contributor_id IN (TABLE devices) RETURNING observation_id)
SELECT DISTINCT * FROM changed;
UPDATE observations o SET helpful_votes = (SELECT count(*) FROM helpfulness_votes WHERE observation_id = o.id)
WHERE id IN (TABLE helped);
UPDATE moderation_cases SET reporter_contributor_id = NULL, report = NULL WHERE reporter_contributor_id IN (TABLE devices);

DELETE FROM training_derivatives WHERE contributor_id IN (TABLE devices);
UPDATE training_consents SET status = 'withdrawn' WHERE contributor_id IN (TABLE devices);
DELETE FROM evidence_copies WHERE object_id IN (SELECT id FROM objects);
DELETE FROM evidence_objects WHERE id IN (SELECT id FROM objects);
DELETE FROM evidence_sessions WHERE contributor_id IN (TABLE devices);

CREATE TEMP TABLE owned_jobs AS
SELECT id FROM jobs WHERE payload #>> '{owner,account_id}' IN (SELECT id::text FROM gone)
UNION SELECT id FROM jobs WHERE payload #>> '{owner,contributor_id}' IN (TABLE devices);
DELETE FROM job_deduplication_keys WHERE job_id IN (TABLE owned_jobs);
DELETE FROM jobs WHERE id IN (TABLE owned_jobs);
UPDATE export_ledger SET archive_key = NULL WHERE account_id IN (TABLE gone);

TABLE files;
