-- Makes the moves that need nobody, and tells the workflow what to do next.
CREATE FUNCTION control.next_move(p_case uuid) RETURNS jsonb
LANGUAGE plpgsql AS $$
DECLARE
  c erasure_case;
BEGIN
  PERFORM guard.require_service();
  SELECT * INTO c FROM erasure_case WHERE id = p_case FOR NO KEY UPDATE;
  IF c.stage = 'completed' AND c.wake_requested_at IS NOT NULL THEN
    -- The read is owed until it is recorded. A wake would restart it, so the next is put off, in case the workflow is lost.
    UPDATE erasure_case SET wake_requested_at = now() + interval '15 minutes' WHERE id = c.id;
    RETURN jsonb_build_object('to', 'read_again', 'executionId', c.execution_id);
  END IF;
  IF c.holds = 0 AND guard.has_blocker(c.blockers, 'inventory_drift') AND c.inventory_id <> guard.current_inventory() THEN
    PERFORM guard.begin_execution(c, guard.current_inventory(), NULL);
    PERFORM guard.record(c.id, 'inventory_changed', NULL, jsonb_build_object('inventoryId', guard.current_inventory()));
  END IF;
  UPDATE erasure_case
  SET wake_requested_at = NULL, looked_at = CASE WHEN closed_at IS NULL THEN now() ELSE looked_at END,
      stage = CASE WHEN stage = 'scheduled' AND not_before <= now() THEN 'erasing' ELSE stage END
  WHERE id = p_case RETURNING * INTO c;
  RETURN CASE
    WHEN c.id IS NULL OR c.closed_at IS NOT NULL THEN '{"to": "end"}'
    WHEN guard.may_run(c, c.execution_id) THEN jsonb_build_object('to', 'execute', 'executionId', c.execution_id)
    WHEN c.stage = 'scheduled' AND c.holds = 0 AND NOT guard.needs_a_person(c.blockers)
      THEN jsonb_build_object('to', 'schedule', 'executionId', c.execution_id, 'notBefore', guard.iso(c.not_before))
    ELSE jsonb_build_object('to', 'wait', 'status', c.status)
  END;
END $$;

-- Asked in every batch. The held subjects' values are sent only when they differ from those that the caller has.
-- A sweep or a replay names no case.
CREATE FUNCTION control.checkpoint(
  p_case uuid, p_execution uuid, p_writes boolean, p_holds_version text, p_journalled jsonb DEFAULT NULL
) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
  c erasure_case;
  v_restored boolean;
BEGIN
  PERFORM guard.require_service();
  v_restored := guard.is_restored(p_journalled);
  IF v_restored AND p_writes THEN
    PERFORM guard.block_for_restore(p_case, p_execution);
  END IF;
  SELECT * INTO c FROM erasure_case WHERE id = p_case;
  IF p_writes AND EXISTS (SELECT FROM execution WHERE id = p_execution AND first_write_at IS NULL) THEN
    -- Under the lock, either a cancellation sees the mark or the batch sees the cancellation.
    c := guard.lock_case(p_case);
    IF guard.may_run(c, p_execution) THEN
      UPDATE erasure_case SET first_write_at = now() WHERE id = c.id AND first_write_at IS NULL;
      UPDATE execution SET first_write_at = now() WHERE id = p_execution AND first_write_at IS NULL;
    END IF;
  END IF;
  RETURN (
    WITH active AS (SELECT id, sealed_values FROM hold WHERE lifted_at IS NULL)
    SELECT jsonb_build_object(
      'mayRun', guard.may_run(c, p_execution),
      'isRestored', v_restored,
      'holdsVersion', version,
      'holds', CASE WHEN version <> p_holds_version THEN ARRAY(SELECT encode(sealed_values, 'hex') FROM active) END)
    FROM (SELECT encode(sha256(coalesce(string_agg(sealed_values, '' ORDER BY id), '')), 'hex') FROM active) v (version));
END $$;

CREATE FUNCTION control.add_values(p_case uuid, p_values jsonb) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM guard.require_service();
  -- A cancellation has shredded the case, and a straggling attempt must not fill it again.
  IF (guard.lock_case(p_case)).stage <> 'cancelled' THEN
    PERFORM guard.store_values(p_case, p_values);
  END IF;
END $$;

CREATE FUNCTION control.add_page(p_case uuid, p_topic text, p_digest bytea, p_sealed_page bytea) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM guard.require_service();
  IF (guard.lock_case(p_case)).stage <> 'cancelled' THEN
    INSERT INTO stored_page (case_id, topic, digest, sealed_page) VALUES (p_case, p_topic, p_digest, p_sealed_page)
    ON CONFLICT DO NOTHING;
  END IF;
END $$;

-- Sets the blockers of an execution, or with none, clears its outage. Blockers that need a person are never replaced.
CREATE FUNCTION control.set_blockers(
  p_case uuid, p_execution uuid, p_blockers jsonb, p_sealed_concerns bytea DEFAULT NULL, p_by_step boolean DEFAULT false
) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  c erasure_case;
BEGIN
  PERFORM guard.require_service();
  IF guard.has_blocker(p_blockers, 'on_hold') THEN
    PERFORM pg_advisory_xact_lock_shared(hashtext('quietus.lift'));
  END IF;
  c := guard.lock_case(p_case);
  IF c.stage NOT IN ('scheduled', 'erasing', 'awaiting_review') OR c.execution_id IS DISTINCT FROM p_execution
     OR c.blockers = p_blockers OR guard.needs_a_person(c.blockers)
     -- A straggler has met something after the verification, and no later step would clear it.
     OR p_by_step AND c.stage = 'awaiting_review'
     -- The hold that stopped this attempt may be the one that was lifted meanwhile, and nothing would wake the case.
     OR guard.has_blocker(p_blockers, 'on_hold') AND EXISTS (SELECT FROM hold WHERE lifted_at >= c.looked_at) THEN
    RETURN;
  END IF;
  UPDATE erasure_case
  SET blockers = p_blockers, sealed_concerns = p_sealed_concerns,
      wake_requested_at = CASE WHEN stage = 'awaiting_review' THEN now() ELSE wake_requested_at END
  WHERE id = c.id;
  IF jsonb_path_query_array(p_blockers, '$[*].code') <> jsonb_path_query_array(c.blockers, '$[*].code') THEN
    PERFORM guard.record(c.id, CASE WHEN p_blockers = '[]' THEN 'recovered' ELSE 'blocked' END, NULL,
                         jsonb_build_object('codes', jsonb_path_query_array(p_blockers, '$[*].code')));
  END IF;
END $$;

CREATE FUNCTION control.record_revocation(p_case uuid, p_execution uuid) RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM guard.require_service();
  IF NOT guard.may_run(guard.lock_case(p_case), p_execution) THEN
    RETURN false;
  END IF;
  UPDATE erasure_case SET revoked_at = now() WHERE id = p_case AND revoked_at IS NULL;
  IF FOUND THEN
    PERFORM guard.record(p_case, 'revoked');
  END IF;
  RETURN true;
END $$;

-- Writes the ledger, and hands the case to its reviewers. Returns false when the execution may no longer run.
CREATE FUNCTION control.record_verification(p_case uuid, p_execution uuid, p_receipt jsonb, p_keep_addresses interval)
RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
  v_position bigint;
  c erasure_case;
BEGIN
  PERFORM guard.require_service();
  c := guard.lock_case(p_case);
  IF NOT guard.may_run(c, p_execution) THEN
    RETURN false;
  END IF;
  v_position := guard.next_position();
  UPDATE execution SET verified_at = now(), position = v_position WHERE id = p_execution;
  INSERT INTO ledger_entry (execution_id, scope, rules)
  SELECT p_execution, scope ->> 'name', scope -> 'rules' FROM jsonb_array_elements(p_receipt) scope;
  PERFORM guard.require(guard.has_exact_ledger(c), 'execution_incomplete');
  UPDATE captured_value SET expires_at = now() + p_keep_addresses WHERE case_id = c.id AND kind <> 'id';
  UPDATE stored_page SET expires_at = now() + p_keep_addresses WHERE case_id = c.id AND topic <> 'objects';
  UPDATE erasure_case SET stage = 'awaiting_review', blockers = '[]', revoked_at = coalesce(revoked_at, now())
  WHERE id = c.id AND stage = 'erasing';
  PERFORM guard.record(c.id, 'verified', NULL, jsonb_build_object('executionId', p_execution));
  RETURN true;
END $$;
