-- Returns whether destructive work is stopped.
CREATE FUNCTION control.notice_restore(p_journalled jsonb) RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM guard.require_service();
  RETURN guard.is_restored(p_journalled);
END $$;

-- Returns the cases to wake.
CREATE FUNCTION control.acknowledge_restore(p_actor uuid, p_assurance text, p_restore uuid, p_reason text) RETURNS uuid[]
LANGUAGE plpgsql AS $$
DECLARE
  v_cases uuid[];
BEGIN
  PERFORM guard.authorize(p_actor, p_assurance, 'administer');
  PERFORM guard.require_reason(p_reason);
  PERFORM pg_advisory_xact_lock(hashtext('quietus.restore'));
  PERFORM guard.require(EXISTS (SELECT FROM control_restore WHERE id = p_restore), 'not_found');
  UPDATE control_restore SET acknowledged_by = p_actor, acknowledged_at = now()
  WHERE id = p_restore AND acknowledged_at IS NULL;
  IF NOT FOUND THEN
    RETURN '{}';
  END IF;
  PERFORM guard.audit('control_restore.acknowledged', p_actor, p_restore, jsonb_build_object('reason', p_reason));
  v_cases := ARRAY(SELECT id FROM erasure_case WHERE status = 'blocked' AND guard.has_blocker(blockers, 'control_restored')
                   ORDER BY id FOR NO KEY UPDATE);
  PERFORM guard.unblock(id) FROM unnest(v_cases) id;
  RETURN v_cases;
END $$;

-- A restored control database gives its positions out again, and this tells one use of a position from another.
CREATE FUNCTION guard.position_token(e execution) RETURNS text
LANGUAGE sql STABLE RETURN e.id::text || ' ' || guard.iso(e.verified_at);

-- The executions that follow a store's watermark, or the ledger's first if that is not one of this ledger's.
CREATE FUNCTION control.executions_after(p_position bigint, p_token text, p_limit int) RETURNS jsonb
LANGUAGE plpgsql AS $$
DECLARE
  v_from bigint;
  v_head bigint;
BEGIN
  PERFORM guard.require_service();
  v_from := coalesce((SELECT position FROM execution e WHERE position = p_position AND guard.position_token(e) = p_token), 0);
  v_head := (SELECT coalesce(max(position), 0) FROM execution);
  RETURN jsonb_build_object('from', v_from, 'head', v_head, 'ids', ARRAY(
    SELECT id FROM execution WHERE position > v_from AND position <= least(v_head, v_from + p_limit) ORDER BY position));
END $$;

CREATE FUNCTION control.token_at(p_position bigint) RETURNS text
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM guard.require_service();
  RETURN (SELECT guard.position_token(e) FROM execution e WHERE position = p_position);
END $$;

-- A page of the cases completed lately, less those whose follow-up case has taken over.
CREATE FUNCTION control.recent_completions(p_days int, p_limit int, p_after uuid DEFAULT NULL) RETURNS uuid[]
LANGUAGE plpgsql AS $$
DECLARE
  v_since timestamptz;
BEGIN
  PERFORM guard.require_service();
  v_since := coalesce((SELECT closed_at FROM erasure_case WHERE id = p_after), now() - make_interval(days => p_days));
  RETURN ARRAY(
    SELECT id FROM erasure_case c
    WHERE stage = 'completed' AND (closed_at, id) > (v_since, coalesce(p_after, '00000000-0000-0000-0000-000000000000'))
      AND NOT EXISTS (SELECT FROM erasure_case f
                      WHERE f.subject_digest = c.subject_digest AND f.follows_id = c.id AND f.stage <> 'cancelled')
    ORDER BY closed_at, id LIMIT p_limit);
END $$;
