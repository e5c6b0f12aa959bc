-- Returns the subject's open cases.
CREATE FUNCTION guard.recount_holds(h hold, p_event text, p_actor uuid) RETURNS uuid[]
LANGUAGE plpgsql AS $$
DECLARE
  v_cases uuid[];
BEGIN
  WITH changed AS (
    UPDATE erasure_case SET holds = guard.count_holds(subject_digest, witness_digest), wake_requested_at = now()
    WHERE subject_digest = h.subject_digest AND guard.same_witness(witness_digest, h.witness_digest) AND closed_at IS NULL
    RETURNING id)
  SELECT coalesce(array_agg(id), '{}') INTO v_cases FROM changed;
  PERFORM guard.record(id, p_event, p_actor, jsonb_build_object('holdId', h.id)) FROM unnest(v_cases) id;
  PERFORM guard.audit(replace(p_event, '_', '.'), p_actor, h.id);
  RETURN v_cases;
END $$;

-- In force from its commit. Returns the cases to wake.
CREATE FUNCTION control.place_hold(
  p_actor uuid, p_assurance text, p_hold uuid, p_kind text, p_request_digest bytea, p_subject_digest bytea,
  p_witness_digest bytea, p_sealed_subject bytea, p_sealed_reason bytea, p_sealed_values bytea
) RETURNS uuid[] LANGUAGE plpgsql AS $$
DECLARE
  h hold;
BEGIN
  PERFORM guard.authorize(p_actor, p_assurance, 'hold');
  PERFORM guard.lock_subject(p_subject_digest);
  INSERT INTO hold (id, kind, request_digest, subject_digest, witness_digest, sealed_subject, sealed_reason,
                    sealed_values, placed_by)
  VALUES (p_hold, p_kind, p_request_digest, p_subject_digest, p_witness_digest, p_sealed_subject, p_sealed_reason,
          p_sealed_values, p_actor)
  ON CONFLICT DO NOTHING RETURNING * INTO h;
  IF FOUND THEN
    RETURN guard.recount_holds(h, 'hold_placed', p_actor);
  END IF;
  PERFORM guard.require((SELECT request_digest = p_request_digest FROM hold WHERE id = p_hold), 'id_reused');
  RETURN '{}';
END $$;

-- Returns false unless the values are still those that the caller saw and added to, so that none is ever lost.
CREATE FUNCTION control.widen_hold(p_hold uuid, p_seen bytea, p_sealed_values bytea) RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM guard.require_service();
  UPDATE hold SET sealed_values = p_sealed_values WHERE id = p_hold AND sealed_values = p_seen;
  RETURN FOUND;
END $$;

-- Called once every batch that began before the hold has ended.
CREATE FUNCTION control.acknowledge_hold(p_hold uuid) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM guard.require_service();
  UPDATE hold SET acknowledged_at = now() WHERE id = p_hold AND acknowledged_at IS NULL AND lifted_at IS NULL;
END $$;

-- Returns the cases to wake: the subject's own, and others that stopped at rows which they share with a held subject.
CREATE FUNCTION control.lift_hold(p_actor uuid, p_assurance text, p_hold uuid) RETURNS uuid[]
LANGUAGE plpgsql AS $$
DECLARE
  h hold;
  v_others uuid[];
BEGIN
  PERFORM guard.authorize(p_actor, p_assurance, 'hold');
  PERFORM pg_advisory_xact_lock(hashtext('quietus.lift'));
  PERFORM guard.lock_subject(subject_digest) FROM hold WHERE id = p_hold;
  PERFORM guard.require(FOUND, 'not_found');
  UPDATE hold SET lifted_by = p_actor, lifted_at = clock_timestamp(), sealed_values = NULL
  WHERE id = p_hold AND lifted_at IS NULL RETURNING * INTO h;
  IF NOT FOUND THEN
    RETURN '{}';
  END IF;
  -- In order of ID, like every command that changes several cases, so that two cannot deadlock.
  PERFORM FROM erasure_case
  WHERE status = 'blocked' AND (subject_digest = h.subject_digest OR guard.has_blocker(blockers, 'on_hold'))
  ORDER BY id FOR NO KEY UPDATE;
  v_others := ARRAY(SELECT id FROM erasure_case WHERE status = 'blocked' AND guard.has_blocker(blockers, 'on_hold'));
  PERFORM guard.unblock(id) FROM unnest(v_others) id;
  RETURN v_others || guard.recount_holds(h, 'hold_lifted', p_actor);
END $$;
