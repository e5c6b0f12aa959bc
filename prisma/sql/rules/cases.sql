CREATE FUNCTION guard.lock_case(p_case uuid) RETURNS erasure_case
LANGUAGE plpgsql AS $$
DECLARE
  c erasure_case;
BEGIN
  SELECT * INTO c FROM erasure_case WHERE id = p_case FOR NO KEY UPDATE;
  PERFORM guard.require(FOUND, 'case_not_found');
  RETURN c;
END $$;

CREATE FUNCTION guard.lock_open_case(p_case uuid) RETURNS erasure_case
LANGUAGE plpgsql AS $$
DECLARE
  c erasure_case := guard.lock_case(p_case);
BEGIN
  PERFORM guard.require(c.closed_at IS NULL, 'case_closed');
  RETURN c;
END $$;

-- Opening a case and placing a hold each look for the other, so they take turns. Always before a case's row lock.
CREATE FUNCTION guard.lock_subject(p_subject_digest bytea) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM pg_advisory_xact_lock(hashtextextended(encode(p_subject_digest, 'hex'), 0));
END $$;

-- A missing witness cannot tell two accounts apart, so it counts as the same one.
CREATE FUNCTION guard.same_witness(p_one bytea, p_other bytea) RETURNS boolean
LANGUAGE sql IMMUTABLE RETURN coalesce(p_one = p_other, true);

CREATE FUNCTION guard.count_holds(p_subject_digest bytea, p_witness_digest bytea) RETURNS int
LANGUAGE plpgsql AS $$
BEGIN
  RETURN (SELECT count(*) FROM hold
          WHERE subject_digest = p_subject_digest AND guard.same_witness(witness_digest, p_witness_digest)
            AND lifted_at IS NULL);
END $$;

CREATE FUNCTION guard.open_case_of(p_subject_digest bytea, p_witness_digest bytea, p_except uuid) RETURNS uuid
LANGUAGE plpgsql AS $$
BEGIN
  RETURN (SELECT id FROM erasure_case
          WHERE subject_digest = p_subject_digest AND guard.same_witness(witness_digest, p_witness_digest)
            AND closed_at IS NULL AND id <> p_except LIMIT 1);
END $$;

CREATE FUNCTION guard.current_inventory() RETURNS uuid
LANGUAGE plpgsql AS $$
BEGIN
  RETURN (SELECT id FROM inventory WHERE version IS NOT NULL ORDER BY version DESC LIMIT 1);
END $$;

-- Adding months stops at a month's last day, so 31 January is due at the end of February.
CREATE FUNCTION guard.deadline(p_regulation text, p_received_at timestamptz, p_extended boolean) RETURNS timestamptz
LANGUAGE sql IMMUTABLE RETURN (p_received_at AT TIME ZONE 'UTC' + CASE
  WHEN p_regulation = 'gdpr' THEN make_interval(months => CASE WHEN p_extended THEN 3 ELSE 1 END)
  ELSE make_interval(days => CASE WHEN p_extended THEN 90 ELSE 45 END)
END) AT TIME ZONE 'UTC';

CREATE FUNCTION guard.has_blocker(p_blockers jsonb, p_code text) RETURNS boolean
LANGUAGE sql STABLE RETURN p_blockers @> jsonb_build_array(jsonb_build_object('code', p_code));

-- An outage shows as a blocker, but the work goes on trying.
CREATE FUNCTION guard.needs_a_person(p_blockers jsonb) RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN jsonb_path_exists(p_blockers, '$[*] ? (@.code != "store_unavailable" && @.code != "fence_busy")');

CREATE FUNCTION guard.may_run(c erasure_case, p_execution uuid) RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN coalesce(c.stage = 'erasing' AND c.execution_id = p_execution AND c.holds = 0
                AND NOT guard.needs_a_person(c.blockers), false);

CREATE FUNCTION guard.unblock(p_case uuid) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  UPDATE erasure_case SET blockers = '[]', sealed_concerns = NULL, wake_requested_at = now() WHERE id = p_case;
END $$;

CREATE FUNCTION guard.begin_execution(c erasure_case, p_inventory uuid, p_approver uuid) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  v_execution uuid;
BEGIN
  INSERT INTO execution (id, case_id, number, inventory_id, approved_by, plan_checksum)
  SELECT guard.time_ordered_id(), c.id, count(*) + 1, p_inventory, p_approver, c.plan_checksum FROM execution WHERE case_id = c.id
  RETURNING id INTO v_execution;
  UPDATE erasure_case
  SET stage = CASE WHEN not_before > now() THEN 'scheduled' ELSE 'erasing' END,
      execution_id = v_execution, inventory_id = p_inventory, proposal_id = NULL, plan = NULL,
      blockers = '[]', sealed_concerns = NULL, wake_requested_at = now()
  WHERE id = c.id;
END $$;

CREATE FUNCTION guard.plan_of(p_cause text, p_residue jsonb) RETURNS jsonb
LANGUAGE sql STABLE
RETURN jsonb_build_object('cause', p_cause, 'residue', p_residue, 'scopes', '[]'::jsonb, 'blockers', '[]'::jsonb);

CREATE FUNCTION guard.await_approval(p_case uuid, p_inventory uuid, p_cause text, p_residue jsonb, p_actor uuid)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  UPDATE erasure_case
  SET stage = 'awaiting_approval', inventory_id = p_inventory, plan = guard.plan_of(p_cause, p_residue),
      blockers = '[]', sealed_concerns = NULL
  WHERE id = p_case;
  PERFORM guard.record(p_case, p_cause, p_actor, jsonb_build_object('residue', p_residue));
END $$;

CREATE FUNCTION guard.store_values(p_case uuid, p_values jsonb) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO captured_value (case_id, digest, identifier, kind, sealed_value, address_digest)
  SELECT DISTINCT ON (digest) p_case, decode(digest, 'hex'), identifier, kind, decode(sealed, 'hex'), decode(address, 'hex')
  FROM jsonb_to_recordset(p_values) AS v (digest text, identifier text, kind text, sealed text, address text)
  -- A value that is captured again after a verification is the subject's again.
  ON CONFLICT (case_id, digest) DO UPDATE SET expires_at = NULL WHERE captured_value.expires_at IS NOT NULL;
END $$;
