-- An erasure takes away the way to a subject's rows, so their next case begins with all that the last one stored.
CREATE FUNCTION guard.inherit(p_case uuid) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  c erasure_case;
  v_last uuid;
BEGIN
  SELECT * INTO c FROM erasure_case WHERE id = p_case;
  SELECT id INTO v_last FROM erasure_case
  WHERE subject_digest = c.subject_digest AND witness_digest IS NOT DISTINCT FROM c.witness_digest
    AND stage = 'completed' AND c.witness_columns IS NOT NULL
  ORDER BY closed_at DESC LIMIT 1;
  IF NOT FOUND THEN
    RETURN;
  END IF;
  UPDATE erasure_case SET predecessor_id = v_last WHERE id = c.id;
  INSERT INTO captured_value (case_id, digest, identifier, kind, sealed_value, address_digest, expires_at)
  SELECT c.id, digest, identifier, kind, sealed_value, address_digest, expires_at FROM captured_value WHERE case_id = v_last
  ON CONFLICT DO NOTHING;
  INSERT INTO stored_page (case_id, topic, digest, sealed_page)
  SELECT c.id, topic, digest, sealed_page FROM stored_page WHERE case_id = v_last ORDER BY id;
  -- A new request is about the account that has the key now, whatever staff said of an earlier one.
  INSERT INTO ruling (id, case_id, kind, decision, concern_ids, sealed_concerns, reason, proposed_by, proposed_at,
                      approved_by, approved_at)
  SELECT gen_random_uuid(), c.id, kind, decision, concern_ids, sealed_concerns, reason, proposed_by, proposed_at,
         approved_by, approved_at
  FROM ruling WHERE case_id = v_last AND approved_at IS NOT NULL AND (kind <> 'subject' OR c.follows_id IS NOT NULL);
END $$;

-- With an API key, the case rests on the inventory's standing approval, and the application vouches for the
-- requester. A staff member's case waits with its plan for a second one. Returns false for an exact retry.
CREATE FUNCTION control.open_case(
  p_case uuid, p_request_digest bytea, p_inventory uuid, p_sealed_subject bytea, p_subject_digest bytea,
  p_api_key uuid DEFAULT NULL, p_actor uuid DEFAULT NULL, p_assurance text DEFAULT NULL,
  p_witness_digest bytea DEFAULT NULL, p_witness_columns text DEFAULT NULL, p_values jsonb DEFAULT '[]',
  p_identity_method text DEFAULT NULL, p_identity_reference text DEFAULT NULL, p_plan jsonb DEFAULT NULL,
  p_regulation text DEFAULT 'gdpr', p_received_at timestamptz DEFAULT now(), p_not_before timestamptz DEFAULT NULL
) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
  c erasure_case;
  v_by_staff boolean := p_api_key IS NULL;
  v_actor uuid := CASE WHEN v_by_staff THEN p_actor END;
  v_open uuid;
BEGIN
  PERFORM guard.authorize_key_or_operator(p_api_key, p_actor, p_assurance);
  PERFORM pg_advisory_xact_lock(hashtextextended(p_case::text, 0));
  SELECT * INTO c FROM erasure_case WHERE id = p_case;
  IF FOUND THEN
    PERFORM guard.require(c.request_digest = p_request_digest, 'id_reused');
    RETURN false;
  END IF;
  PERFORM guard.require(EXISTS (SELECT FROM inventory WHERE id = p_inventory AND version IS NOT NULL), 'no_inventory');
  PERFORM guard.require(v_by_staff OR p_identity_reference IS NOT NULL, 'identity_unverified');
  PERFORM guard.lock_subject(p_subject_digest);
  v_open := guard.open_case_of(p_subject_digest, p_witness_digest, p_case);
  PERFORM guard.require(v_open IS NULL, 'case_open', jsonb_build_object('caseId', v_open));

  INSERT INTO erasure_case (
    id, origin, stage, holds, request_digest, api_key_id, opened_by, assignee_id, inventory_id, plan,
    sealed_subject, subject_digest, witness_digest, witness_columns,
    identity_method, identity_reference, identity_recorded_by, identity_verified_at,
    regulation, received_at, deadline, not_before, wake_requested_at
  ) VALUES (
    p_case, CASE WHEN v_by_staff THEN 'staff' ELSE 'application' END,
    CASE WHEN v_by_staff THEN 'awaiting_approval' ELSE 'scheduled' END,
    guard.count_holds(p_subject_digest, p_witness_digest), p_request_digest, p_api_key, v_actor, v_actor, p_inventory,
    CASE WHEN v_by_staff THEN coalesce(p_plan, guard.plan_of('staff_request', '[]')) END,
    p_sealed_subject, p_subject_digest, p_witness_digest, p_witness_columns,
    p_identity_method, p_identity_reference, v_actor, CASE WHEN NOT v_by_staff THEN now() END,
    p_regulation, p_received_at, guard.deadline(p_regulation, p_received_at, false), p_not_before, now()
  ) RETURNING * INTO c;
  PERFORM guard.inherit(p_case);
  PERFORM guard.store_values(p_case, p_values);
  PERFORM guard.record(p_case, 'opened', v_actor, jsonb_build_object('origin', c.origin, 'apiKeyId', p_api_key));
  IF NOT v_by_staff THEN
    PERFORM guard.begin_execution(c, p_inventory, NULL);
  END IF;
  RETURN true;
END $$;

-- A request that came while the store was down holds the key as the caller spelt it, and no witness.
CREATE FUNCTION control.resolve_subject(
  p_case uuid, p_sealed_subject bytea, p_subject_digest bytea, p_witness_digest bytea, p_witness_columns text,
  p_values jsonb
) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  c erasure_case;
BEGIN
  PERFORM guard.require_service();
  PERFORM guard.lock_subject(p_subject_digest);
  c := guard.lock_case(p_case);
  IF c.witness_columns IS NOT NULL OR c.closed_at IS NOT NULL THEN
    RETURN;
  END IF;
  PERFORM guard.require(guard.open_case_of(p_subject_digest, p_witness_digest, p_case) IS NULL, 'case_open');
  UPDATE erasure_case
  SET sealed_subject = p_sealed_subject, subject_digest = p_subject_digest, witness_digest = p_witness_digest,
      witness_columns = p_witness_columns, holds = guard.count_holds(p_subject_digest, p_witness_digest)
  WHERE id = p_case;
  PERFORM guard.inherit(p_case);
  PERFORM guard.store_values(p_case, p_values);
END $$;

-- Ends the read that follows a completion. What it found opens a follow-up case, whose ID is returned.
CREATE FUNCTION control.record_late_read(p_case uuid, p_residue jsonb) RETURNS uuid
LANGUAGE plpgsql AS $$
DECLARE
  c erasure_case;
  v_next uuid := gen_random_uuid();
BEGIN
  PERFORM guard.require_service();
  PERFORM guard.lock_subject(subject_digest) FROM erasure_case WHERE id = p_case;
  c := guard.lock_case(p_case);
  PERFORM guard.require(c.stage = 'completed', 'wrong_status');
  UPDATE erasure_case SET wake_requested_at = NULL WHERE id = c.id;
  IF NOT guard.has_residue(p_residue) OR guard.open_case_of(c.subject_digest, c.witness_digest, c.id) IS NOT NULL THEN
    RETURN NULL;
  END IF;

  INSERT INTO erasure_case (
    id, origin, stage, holds, follows_id, inventory_id, plan, sealed_subject, subject_digest, witness_digest,
    witness_columns, identity_method, identity_reference, identity_recorded_by, identity_verified_by,
    identity_verified_at, regulation, received_at, deadline, wake_requested_at
  ) VALUES (
    v_next, 'follow_up', 'awaiting_approval', guard.count_holds(c.subject_digest, c.witness_digest), c.id,
    guard.current_inventory(), guard.plan_of('late_writes', p_residue), c.sealed_subject, c.subject_digest,
    c.witness_digest, c.witness_columns, c.identity_method, c.identity_reference, c.identity_recorded_by,
    c.identity_verified_by, c.identity_verified_at, c.regulation, now(), guard.deadline(c.regulation, now(), false), now());
  PERFORM guard.inherit(v_next);
  PERFORM guard.record(v_next, 'opened', NULL, jsonb_build_object('origin', 'follow_up', 'followsId', c.id));
  RETURN v_next;
END $$;
