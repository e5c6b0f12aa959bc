-- The first certificate stands for good, and every later call gets that one back.
CREATE FUNCTION control.issue_certificate(p_case uuid, p_jws text) RETURNS text
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM guard.require_service();
  PERFORM guard.require((guard.lock_case(p_case)).stage = 'completed', 'not_completed');
  INSERT INTO certificate (case_id, jws) VALUES (p_case, p_jws) ON CONFLICT DO NOTHING;
  RETURN (SELECT jws FROM certificate WHERE case_id = p_case);
END $$;
