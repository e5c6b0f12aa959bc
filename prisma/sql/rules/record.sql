CREATE FUNCTION guard.audit(p_action text, p_actor uuid, p_target uuid, p_detail jsonb DEFAULT '{}') RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO audit_entry (action, actor_id, target_id, detail) VALUES (p_action, p_actor, p_target, p_detail);
END $$;

CREATE FUNCTION guard.record(p_case uuid, p_type text, p_actor uuid DEFAULT NULL, p_detail jsonb DEFAULT '{}')
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO case_event (case_id, type, actor_id, detail) VALUES (p_case, p_type, p_actor, p_detail);
  PERFORM guard.audit('case.' || p_type, p_actor, p_case, p_detail);
  IF p_type IN ('verified', 'completed', 'blocked', 'opened', 'hold_placed')
     AND EXISTS (SELECT FROM webhook_target WHERE removed_at IS NULL) THEN
    PERFORM guard.queue_webhooks(p_case, p_type);
  END IF;
END $$;

CREATE FUNCTION guard.iso(p_at timestamptz) RETURNS text
LANGUAGE sql STABLE RETURN to_char(p_at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"');

CREATE FUNCTION guard.checksum(p_text text) RETURNS text
LANGUAGE sql STABLE RETURN encode(sha256(convert_to(p_text, 'UTF8')), 'hex');
