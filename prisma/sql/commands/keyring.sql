-- The first process to start offers a key, and every later one gets that key back.
CREATE FUNCTION control.ensure_key(p_name text, p_wrapped bytea) RETURNS bytea
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM guard.require_service();
  INSERT INTO wrapped_key (name, wrapped) VALUES (p_name, p_wrapped) ON CONFLICT DO NOTHING;
  RETURN (SELECT wrapped FROM wrapped_key WHERE name = p_name);
END $$;
