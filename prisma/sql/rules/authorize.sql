-- Superusers and the owner count as members of every role that they administer, so they are ruled out by name.
CREATE FUNCTION guard.require_service() RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM guard.require(
    session_user <> current_user
      AND pg_has_role(session_user, 'quietus_service', 'MEMBER')
      AND NOT (SELECT rolsuper FROM pg_roles WHERE rolname = session_user),
    'not_service_role');
END $$;

-- The locks last until commit, so a revocation comes wholly before the command or wholly after it.
CREATE FUNCTION guard.holds_capability(p_staff uuid, p_capability text) RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM FROM staff WHERE id = p_staff AND active FOR SHARE;
  IF FOUND THEN
    PERFORM FROM staff_role WHERE staff_id = p_staff AND capability = p_capability FOR SHARE;
  END IF;
  RETURN FOUND;
END $$;

CREATE FUNCTION guard.authorize(p_actor uuid, p_assurance text, p_capability text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM guard.require_service();
  PERFORM guard.require(p_assurance = 'aal2', 'assurance_too_low');
  PERFORM guard.require(guard.holds_capability(p_actor, p_capability), 'not_permitted');
END $$;

CREATE FUNCTION guard.authorize_key(p_api_key uuid) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM guard.require_service();
  PERFORM guard.require(EXISTS (SELECT FROM api_key WHERE id = p_api_key AND revoked_at IS NULL), 'not_permitted');
END $$;

CREATE FUNCTION guard.authorize_key_or_operator(p_api_key uuid, p_actor uuid, p_assurance text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  IF p_api_key IS NULL THEN
    PERFORM guard.authorize(p_actor, p_assurance, 'operate');
  ELSE
    PERFORM guard.authorize_key(p_api_key);
  END IF;
END $$;
