-- The role that may read duplicate-signal hashes. Roles belong to the whole server, so it may be there already.
DO $$ BEGIN
  CREATE ROLE community_trust NOLOGIN;
EXCEPTION WHEN duplicate_object OR unique_violation THEN NULL;
END $$;
