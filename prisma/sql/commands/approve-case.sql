CREATE FUNCTION control.claim_case(p_actor uuid, p_assurance text, p_case uuid) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  c erasure_case;
BEGIN
  PERFORM guard.authorize(p_actor, p_assurance, 'operate');
  c := guard.lock_open_case(p_case);
  IF c.assignee_id IS DISTINCT FROM p_actor THEN
    UPDATE erasure_case SET assignee_id = p_actor WHERE id = c.id;
    PERFORM guard.record(c.id, 'claimed', p_actor, jsonb_build_object('from', c.assignee_id));
  END IF;
END $$;

CREATE FUNCTION control.record_identity(p_actor uuid, p_assurance text, p_case uuid, p_method text, p_reference text)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  c erasure_case;
BEGIN
  PERFORM guard.authorize(p_actor, p_assurance, 'operate');
  c := guard.lock_open_case(p_case);
  PERFORM guard.require(c.assignee_id = p_actor, 'not_assigned');
  PERFORM guard.require(c.stage IN ('awaiting_approval', 'awaiting_review'), 'wrong_status');
  PERFORM guard.require(guard.is_text(p_method, 100) AND guard.is_text(p_reference, 500), 'invalid_request');
  IF (c.identity_method, c.identity_reference) IS DISTINCT FROM (p_method, p_reference) THEN
    UPDATE erasure_case
    SET identity_method = p_method, identity_reference = p_reference, identity_recorded_by = p_actor,
        identity_verified_by = NULL, identity_verified_at = NULL
    WHERE id = c.id;
    PERFORM guard.record(c.id, 'identity_recorded', p_actor, jsonb_build_object('method', p_method, 'reference', p_reference));
  END IF;
END $$;

CREATE FUNCTION guard.verify_identity(c erasure_case, p_actor uuid) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM guard.require(c.assignee_id IS NOT NULL, 'not_assigned');
  PERFORM guard.require(p_actor <> c.assignee_id AND p_actor IS DISTINCT FROM c.identity_recorded_by
                        AND p_actor IS DISTINCT FROM c.opened_by, 'second_person_required');
  PERFORM guard.require(c.identity_reference IS NOT NULL, 'identity_unverified');
  UPDATE erasure_case SET identity_verified_by = p_actor, identity_verified_at = now()
  WHERE id = c.id AND identity_verified_at IS NULL;
  IF FOUND THEN
    PERFORM guard.record(c.id, 'identity_verified', p_actor);
  END IF;
END $$;

-- For evidence that was corrected after the execution. Before one, approving the plan verifies the evidence.
CREATE FUNCTION control.verify_identity(p_actor uuid, p_assurance text, p_case uuid, p_case_revision int) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  c erasure_case;
BEGIN
  PERFORM guard.authorize(p_actor, p_assurance, 'review');
  c := guard.lock_open_case(p_case);
  PERFORM guard.require(c.revision = p_case_revision, 'stale_revision');
  PERFORM guard.verify_identity(c, p_actor);
END $$;

CREATE FUNCTION control.approve_case(p_actor uuid, p_assurance text, p_case uuid, p_plan_checksum text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  c erasure_case;
BEGIN
  PERFORM guard.authorize(p_actor, p_assurance, 'review');
  c := guard.lock_open_case(p_case);
  IF EXISTS (SELECT FROM execution WHERE id = c.execution_id AND c.stage <> 'awaiting_approval'
             AND approved_by = p_actor AND plan_checksum = p_plan_checksum) THEN
    RETURN;
  END IF;
  PERFORM guard.require(c.holds = 0, 'on_hold');
  PERFORM guard.require(c.stage = 'awaiting_approval', 'wrong_status');
  PERFORM guard.verify_identity(c, p_actor);
  PERFORM guard.require(c.plan_checksum = p_plan_checksum, 'checksum_mismatch');
  PERFORM guard.begin_execution(c, c.inventory_id, p_actor);
  PERFORM guard.record(c.id, 'approved', p_actor, jsonb_build_object('planChecksum', p_plan_checksum));
END $$;

-- The way out for a case that a fault of its own inventory blocks.
CREATE FUNCTION control.replan_case(p_actor uuid, p_assurance text, p_case uuid) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  c erasure_case;
BEGIN
  PERFORM guard.authorize(p_actor, p_assurance, 'operate');
  c := guard.lock_open_case(p_case);
  PERFORM guard.require(c.assignee_id = p_actor, 'not_assigned');
  PERFORM guard.require(c.holds = 0, 'on_hold');
  PERFORM guard.require(c.status = 'blocked', 'wrong_status');
  PERFORM guard.require(c.inventory_id <> guard.current_inventory(), 'no_newer_inventory');
  PERFORM guard.await_approval(c.id, guard.current_inventory(), 'newer_inventory', '[]', p_actor);
  PERFORM guard.unblock(c.id);
END $$;
