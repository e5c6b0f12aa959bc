-- Returns whether the case was blocked.
CREATE FUNCTION control.resume_case(
  p_case uuid, p_api_key uuid DEFAULT NULL, p_actor uuid DEFAULT NULL, p_assurance text DEFAULT NULL
) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
  c erasure_case;
BEGIN
  PERFORM guard.authorize_key_or_operator(p_api_key, p_actor, p_assurance);
  c := guard.lock_case(p_case);
  IF c.status <> 'blocked' THEN
    RETURN false;
  END IF;
  PERFORM guard.require(c.holds = 0, 'on_hold');
  PERFORM guard.unblock(c.id);
  PERFORM guard.record(c.id, 'resumed', p_actor, jsonb_build_object('apiKeyId', p_api_key));
  RETURN true;
END $$;

CREATE FUNCTION control.cancel_case(
  p_case uuid, p_api_key uuid DEFAULT NULL, p_actor uuid DEFAULT NULL, p_assurance text DEFAULT NULL
) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  c erasure_case;
BEGIN
  PERFORM guard.authorize_key_or_operator(p_api_key, p_actor, p_assurance);
  c := guard.lock_case(p_case);
  IF c.stage = 'cancelled' THEN
    RETURN;
  END IF;
  PERFORM guard.require(c.closed_at IS NULL, 'case_closed');
  -- Once the application has heard "deleted", the request stands even if no row had to change.
  PERFORM guard.require(c.first_write_at IS NULL AND c.revoked_at IS NULL, 'already_started');
  DELETE FROM captured_value WHERE case_id = c.id;
  DELETE FROM stored_page WHERE case_id = c.id;
  UPDATE ruling SET sealed_concerns = NULL WHERE case_id = c.id;
  UPDATE erasure_case
  SET stage = 'cancelled', closed_at = now(), sealed_subject = NULL, blockers = '[]', sealed_concerns = NULL,
      plan = NULL, wake_requested_at = now()
  WHERE id = c.id;
  PERFORM guard.record(c.id, 'cancelled', p_actor, jsonb_build_object('apiKeyId', p_api_key));
END $$;

CREATE FUNCTION control.extend_deadline(p_actor uuid, p_assurance text, p_case uuid, p_reason text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  c erasure_case;
BEGIN
  PERFORM guard.authorize(p_actor, p_assurance, 'operate');
  PERFORM guard.require_reason(p_reason);
  c := guard.lock_open_case(p_case);
  PERFORM guard.require(c.extended_at IS NULL AND c.deadline >= now(), 'not_extendable');
  UPDATE erasure_case SET extended_at = now(), deadline = guard.deadline(regulation, received_at, true) WHERE id = c.id;
  PERFORM guard.record(c.id, 'extended', p_actor, jsonb_build_object('reason', p_reason, 'from', guard.iso(c.deadline)));
END $$;
