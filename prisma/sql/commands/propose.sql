CREATE FUNCTION guard.proposal_digest(
  p_actor uuid, p_case uuid, p_execution uuid, p_case_revision int, p_reason text, p_tasks jsonb
) RETURNS bytea LANGUAGE plpgsql AS $$
BEGIN
  RETURN sha256(convert_to(jsonb_build_array(p_actor, p_case, p_execution, p_case_revision, p_reason, p_tasks)::text, 'UTF8'));
END $$;

-- Every check of a proposal that needs no store. Returns true for an exact retry, which needs no fence either.
CREATE FUNCTION control.check_proposal(
  p_actor uuid, p_assurance text, p_case uuid, p_proposal uuid, p_execution uuid, p_case_revision int, p_reason text,
  p_tasks jsonb
) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
  c erasure_case;
  v_digest bytea;
BEGIN
  PERFORM guard.authorize(p_actor, p_assurance, 'operate');
  PERFORM guard.require(p_proposal IS NOT NULL, 'invalid_request');
  c := guard.lock_case(p_case);
  PERFORM pg_advisory_xact_lock(hashtextextended(p_proposal::text, 1));
  SELECT request_digest INTO v_digest FROM proposal WHERE id = p_proposal;
  IF FOUND THEN
    PERFORM guard.require(
      v_digest = guard.proposal_digest(p_actor, p_case, p_execution, p_case_revision, p_reason, p_tasks), 'id_reused');
    RETURN true;
  END IF;
  PERFORM guard.require_reason(p_reason);
  PERFORM guard.require_tasks(p_tasks);
  PERFORM guard.require_none(guard.obstacles(c, p_actor));
  PERFORM guard.require(c.execution_id = p_execution, 'execution_mismatch');
  PERFORM guard.require(c.revision = p_case_revision, 'stale_revision');
  RETURN false;
END $$;

-- Returns 'created', 'repeated' or 'records_recreated'. The last is not raised, since the case's move must commit.
CREATE FUNCTION control.propose_handling(
  p_actor uuid, p_assurance text, p_case uuid, p_proposal uuid, p_execution uuid, p_case_revision int, p_reason text,
  p_tasks jsonb, p_residue jsonb
) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  c erasure_case;
  v_manifest text;
BEGIN
  IF control.check_proposal(p_actor, p_assurance, p_case, p_proposal, p_execution, p_case_revision, p_reason, p_tasks) THEN
    RETURN 'repeated';
  END IF;
  c := guard.lock_case(p_case);
  IF guard.has_residue(p_residue) THEN
    PERFORM guard.await_approval(c.id, c.inventory_id, 'records_recreated', p_residue, p_actor);
    RETURN 'records_recreated';
  END IF;

  v_manifest := jsonb_pretty(jsonb_build_object(
    'version', 1, 'proposalId', p_proposal, 'proposerId', p_actor, 'reason', p_reason, 'meaning', guard.meaning(),
    'ownedExecution', guard.owned_execution(c),
    'tasks', (
      SELECT jsonb_agg(jsonb_strip_nulls(t || jsonb_build_object('reviewBy', guard.iso((t ->> 'reviewBy')::timestamptz)))
                       ORDER BY (t ->> 'domain') COLLATE "C")
      FROM jsonb_array_elements(p_tasks) t)));
  INSERT INTO proposal (id, case_id, execution_id, case_revision, proposer_id, reason, request_digest, manifest, manifest_checksum)
  VALUES (p_proposal, c.id, p_execution, p_case_revision, p_actor, p_reason,
          guard.proposal_digest(p_actor, p_case, p_execution, p_case_revision, p_reason, p_tasks),
          v_manifest, guard.checksum(v_manifest));
  INSERT INTO handling_task (proposal_id, domain, system_scope, policy_ref, evidence_ref, evidence_sha256, outcome, review_by)
  SELECT p_proposal, t ->> 'domain', t ->> 'systemScope', t ->> 'policyRef', t ->> 'evidenceRef', t ->> 'evidenceSha256',
         t ->> 'outcome', (t ->> 'reviewBy')::timestamptz
  FROM jsonb_array_elements(p_tasks) t;
  UPDATE erasure_case SET proposal_id = p_proposal WHERE id = c.id;
  PERFORM guard.record(c.id, 'proposed', p_actor, jsonb_build_object('proposalId', p_proposal, 'supersedes', c.proposal_id));
  RETURN 'created';
END $$;

-- Why the actor could not propose, and why the pending proposal could not complete.
CREATE FUNCTION control.eligibility(p_actor uuid, p_case uuid) RETURNS jsonb
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM guard.require_service();
  RETURN (
    SELECT jsonb_build_object(
      'meaning', guard.meaning(),
      'propose', guard.obstacles(c, p_actor),
      'complete', CASE WHEN p.id IS NULL THEN ARRAY['no_proposal'] ELSE guard.completion_obstacles(c, p) END)
    FROM erasure_case c LEFT JOIN proposal p ON p.id = c.proposal_id WHERE c.id = p_case);
END $$;
