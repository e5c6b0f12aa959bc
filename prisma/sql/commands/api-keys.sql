CREATE FUNCTION control.add_api_key(p_actor uuid, p_assurance text, p_name text, p_digest bytea) RETURNS uuid
LANGUAGE plpgsql AS $$
DECLARE
  v_key uuid;
BEGIN
  PERFORM guard.authorize(p_actor, p_assurance, 'administer');
  INSERT INTO api_key (name, digest, created_by) VALUES (p_name, p_digest, p_actor) RETURNING id INTO v_key;
  PERFORM guard.audit('api_key.added', p_actor, v_key);
  RETURN v_key;
END $$;

CREATE FUNCTION control.revoke_api_key(p_actor uuid, p_assurance text, p_key uuid) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM guard.authorize(p_actor, p_assurance, 'administer');
  UPDATE api_key SET revoked_at = coalesce(revoked_at, now()) WHERE id = p_key;
  PERFORM guard.require(FOUND, 'not_found');
  PERFORM guard.audit('api_key.revoked', p_actor, p_key);
END $$;
