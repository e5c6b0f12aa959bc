-- A price-reporting app. An account is bound to one contributor identity for each device. What a device writes carries
-- its contributor ID and no foreign key, so the bindings are the only way from a person to their contributions.

CREATE TABLE stations (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  name text NOT NULL
);

-- Account

CREATE TABLE accounts (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  alias text NOT NULL UNIQUE,
  home_postcode text,
  status text NOT NULL DEFAULT 'active' CHECK (status IN ('active', 'deleted')),
  created_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE account_addresses (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  account_id bigint NOT NULL REFERENCES accounts,
  address text NOT NULL,
  verified boolean NOT NULL DEFAULT false
);
CREATE INDEX ON account_addresses (account_id);
CREATE INDEX ON account_addresses (lower(btrim(address)));

CREATE TABLE account_provider_links (
  provider text,
  provider_subject text,
  account_id bigint NOT NULL REFERENCES accounts,
  PRIMARY KEY (provider, provider_subject)
);
CREATE INDEX ON account_provider_links (account_id);

CREATE TABLE sessions (
  token_hash text PRIMARY KEY,
  account_id bigint NOT NULL REFERENCES accounts,
  absolute_expires_at timestamptz NOT NULL
);
CREATE INDEX ON sessions (account_id);
CREATE INDEX ON sessions (absolute_expires_at);

CREATE TABLE account_contributor_bindings (
  contributor_id text PRIMARY KEY,
  account_id bigint NOT NULL REFERENCES accounts,
  bound_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON account_contributor_bindings (account_id);

CREATE TABLE account_key_credentials (
  account_id bigint PRIMARY KEY REFERENCES accounts,
  unsalted_lookup text UNIQUE,
  salt text,
  salted_verifier text,
  issued_at timestamptz NOT NULL DEFAULT now()
);

-- A code is sent before anyone has signed in, so it knows an address and no account.
CREATE TABLE code_verifiers (
  code_hash text PRIMARY KEY,
  address text NOT NULL,
  expires_at timestamptz NOT NULL
);
CREATE INDEX ON code_verifiers (lower(btrim(address)));
CREATE INDEX ON code_verifiers (expires_at);

CREATE TABLE account_binding_audit (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  account_id bigint NOT NULL REFERENCES accounts,
  event text NOT NULL,
  created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON account_binding_audit (account_id);
CREATE INDEX ON account_binding_audit (created_at);

CREATE TABLE account_link_audit (LIKE account_binding_audit INCLUDING ALL, FOREIGN KEY (account_id) REFERENCES accounts);
CREATE TABLE account_recovery_audit (LIKE account_binding_audit INCLUDING ALL, FOREIGN KEY (account_id) REFERENCES accounts);

-- Identity

CREATE TABLE contributor_device_keys (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  contributor_id text NOT NULL,
  public_key text NOT NULL
);
CREATE INDEX ON contributor_device_keys (contributor_id);

CREATE TABLE contributor_challenges (
  challenge text PRIMARY KEY,
  device_key_id bigint NOT NULL REFERENCES contributor_device_keys ON DELETE CASCADE,
  expires_at timestamptz NOT NULL
);
CREATE INDEX ON contributor_challenges (device_key_id);
CREATE INDEX ON contributor_challenges (expires_at);

CREATE TABLE contributor_nonces (
  contributor_id text,
  nonce text,
  expires_at timestamptz NOT NULL,
  PRIMARY KEY (contributor_id, nonce)
);
CREATE INDEX ON contributor_nonces (expires_at);

-- Social

CREATE TABLE feedback_comments (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  station_id bigint NOT NULL REFERENCES stations,
  contributor_id text,
  alias text NOT NULL,
  body text,
  tombstoned boolean NOT NULL DEFAULT false,
  upvotes integer NOT NULL DEFAULT 0,
  votes integer NOT NULL DEFAULT 0,
  created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON feedback_comments (station_id);
CREATE INDEX ON feedback_comments (contributor_id);

CREATE TABLE feedback_replies (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  comment_id bigint NOT NULL REFERENCES feedback_comments ON DELETE CASCADE,
  contributor_id text,
  alias text NOT NULL,
  body text,
  tombstoned boolean NOT NULL DEFAULT false,
  created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON feedback_replies (comment_id);
CREATE INDEX ON feedback_replies (contributor_id);

CREATE TABLE feedback_votes (
  comment_id bigint REFERENCES feedback_comments ON DELETE CASCADE,
  contributor_id text,
  up boolean NOT NULL,
  PRIMARY KEY (comment_id, contributor_id)
);
CREATE INDEX ON feedback_votes (contributor_id);

CREATE TABLE ratings (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  station_id bigint NOT NULL REFERENCES stations,
  contributor_id text,
  stars smallint CHECK (stars BETWEEN 1 AND 5),
  tombstoned boolean NOT NULL DEFAULT false,
  UNIQUE (station_id, contributor_id),
  CONSTRAINT only_a_tombstone_has_no_stars CHECK (tombstoned = (stars IS NULL))
);
CREATE INDEX ON ratings (contributor_id);

CREATE TABLE rating_statistics (
  station_id bigint PRIMARY KEY REFERENCES stations,
  rating_count integer NOT NULL DEFAULT 0,
  star_total integer NOT NULL DEFAULT 0
);

-- Community

-- One row for each price key. A fact under an anonymous reference (anon-…) still sets the price, but only known
-- contributors count as backers or challengers.
CREATE TABLE prices (
  station_id bigint REFERENCES stations,
  product text,
  price_cents integer,
  backers integer NOT NULL DEFAULT 0,
  challengers integer NOT NULL DEFAULT 0,
  PRIMARY KEY (station_id, product)
);

CREATE TABLE observations (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  station_id bigint NOT NULL,
  product text NOT NULL,
  contributor_id text NOT NULL,
  price_cents integer NOT NULL,
  helpful_votes integer NOT NULL DEFAULT 0,
  observed_at timestamptz NOT NULL DEFAULT now(),
  FOREIGN KEY (station_id, product) REFERENCES prices
);
CREATE INDEX ON observations (station_id, product);
CREATE INDEX ON observations (contributor_id);

CREATE TABLE confirmations (
  observation_id bigint REFERENCES observations,
  contributor_id text,
  station_id bigint NOT NULL,
  product text NOT NULL,
  PRIMARY KEY (observation_id, contributor_id),
  FOREIGN KEY (station_id, product) REFERENCES prices
);
CREATE INDEX ON confirmations (station_id, product);
CREATE INDEX ON confirmations (contributor_id);

CREATE TABLE disputes (
  LIKE confirmations INCLUDING ALL,
  claimed_cents integer NOT NULL,
  FOREIGN KEY (observation_id) REFERENCES observations,
  FOREIGN KEY (station_id, product) REFERENCES prices
);

CREATE FUNCTION price_backers(station bigint, item text) RETURNS integer STABLE RETURN (
  SELECT count(DISTINCT contributor_id) FROM (
    SELECT contributor_id FROM observations WHERE (station_id, product) = (station, item)
    UNION ALL
    SELECT contributor_id FROM confirmations WHERE (station_id, product) = (station, item)
  ) AS backing WHERE contributor_id NOT LIKE 'anon-%'
);

CREATE FUNCTION price_challengers(station bigint, item text) RETURNS integer STABLE RETURN (
  SELECT count(DISTINCT contributor_id) FROM disputes
  WHERE (station_id, product) = (station, item) AND contributor_id NOT LIKE 'anon-%'
);

CREATE TABLE helpfulness_votes (
  observation_id bigint REFERENCES observations,
  contributor_id text,
  PRIMARY KEY (observation_id, contributor_id)
);
CREATE INDEX ON helpfulness_votes (contributor_id);

CREATE TABLE moderation_cases (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  observation_id bigint NOT NULL REFERENCES observations,
  reporter_contributor_id text,
  report text,
  actor_account_id bigint NOT NULL REFERENCES accounts,
  action text NOT NULL,
  decided_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON moderation_cases (observation_id);
CREATE INDEX ON moderation_cases (reporter_contributor_id);
CREATE INDEX ON moderation_cases (actor_account_id);

-- Media

CREATE TABLE evidence_sessions (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  contributor_id text NOT NULL,
  station_id bigint NOT NULL REFERENCES stations
);
CREATE INDEX ON evidence_sessions (contributor_id);
CREATE INDEX ON evidence_sessions (station_id);

-- An upload arrives in parts under quarantine/ID/. It gets a storage key once it is accepted into final/.
CREATE TABLE evidence_objects (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  session_id bigint NOT NULL REFERENCES evidence_sessions,
  storage_key text UNIQUE
);
CREATE INDEX ON evidence_objects (session_id);

CREATE TABLE evidence_copies (
  storage_key text PRIMARY KEY,
  object_id bigint NOT NULL REFERENCES evidence_objects,
  first_received_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON evidence_copies (object_id);
CREATE INDEX ON evidence_copies (first_received_at);

CREATE TABLE training_consents (
  contributor_id text PRIMARY KEY,
  status text NOT NULL CHECK (status IN ('granted', 'withdrawn')),
  granted_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE training_derivatives (
  storage_key text PRIMARY KEY,
  contributor_id text NOT NULL REFERENCES training_consents,
  object_id bigint NOT NULL REFERENCES evidence_objects
);
CREATE INDEX ON training_derivatives (contributor_id);
CREATE INDEX ON training_derivatives (object_id);

CREATE SCHEMA trust;

CREATE TABLE trust.duplicate_signal_hashes (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  contributor_id text NOT NULL,
  hash text NOT NULL,
  created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON trust.duplicate_signal_hashes (contributor_id);
CREATE INDEX ON trust.duplicate_signal_hashes (created_at);

-- Creating a role takes an administrator (trust-role.sql). Without it, only the owner can read the hashes.
DO $$ BEGIN
  IF to_regrole('community_trust') IS NOT NULL THEN
    GRANT USAGE ON SCHEMA trust TO community_trust;
    GRANT SELECT ON trust.duplicate_signal_hashes TO community_trust;
  END IF;
END $$;

-- Queue

CREATE TABLE jobs (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  kind text NOT NULL,
  payload jsonb NOT NULL
);
CREATE INDEX ON jobs USING gin (payload jsonb_path_ops);

CREATE TABLE job_deduplication_keys (
  key text PRIMARY KEY,
  job_id bigint NOT NULL REFERENCES jobs
);
CREATE INDEX ON job_deduplication_keys (job_id);

-- Exports

CREATE TABLE export_ledger (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  account_id bigint NOT NULL REFERENCES accounts,
  archive_key text UNIQUE,
  requested_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON export_ledger (account_id);
