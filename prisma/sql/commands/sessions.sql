-- A session says who signed in, and how. What they may do is looked up on each request.
CREATE FUNCTION control.begin_session(p_digest bytea, p_issuer text, p_oidc_subject text, p_assurance text)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  PERFORM guard.require_service();
  DELETE FROM browser_session WHERE expires_at < now();
  INSERT INTO browser_session (digest, issuer, oidc_subject, assurance, expires_at)
  VALUES (p_digest, p_issuer, p_oidc_subject, p_assurance, now() + interval '10 hours');
END $$;

CREATE FUNCTION control.end_session(p_digest bytea) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM guard.require_service();
  DELETE FROM browser_session WHERE digest = p_digest;
END $$;
