CREATE FUNCTION guard.meaning() RETURNS text
LANGUAGE sql IMMUTABLE
RETURN 'Completed means that an independent person reviewed the documented handling of eight domains. '
  || 'It does not certify that the inventory is exhaustive, that a retention is lawful, '
  || 'or that a provider or backup physically erased anything. '
  || 'A reference is not proof: the reviewer inspects the evidence and the policy outside the form.';

CREATE FUNCTION guard.is_future(p_timestamp text) RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
  RETURN p_timestamp ~ '^\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)$' AND p_timestamp::timestamptz > clock_timestamp();
EXCEPTION WHEN data_exception THEN
  RETURN false;
END $$;

CREATE FUNCTION guard.require_tasks(p_tasks jsonb) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  t jsonb;
BEGIN
  PERFORM guard.require(jsonb_typeof(p_tasks) = 'array', 'tasks_incomplete');
  PERFORM guard.require(
    ARRAY(SELECT task ->> 'domain' FROM jsonb_array_elements(p_tasks) task ORDER BY (task ->> 'domain') COLLATE "C")
      = ARRAY['backups_external', 'financial_history', 'identities', 'immutable_evidence', 'notifications',
              'shared_records', 'unclassified_storage'],
    'tasks_incomplete');
  FOR t IN SELECT jsonb_array_elements(jsonb_strip_nulls(p_tasks)) LOOP
    PERFORM guard.require(
      t - ARRAY['domain', 'systemScope', 'policyRef', 'evidenceRef', 'evidenceSha256', 'outcome', 'reviewBy'] = '{}'
        AND NOT jsonb_path_exists(t, 'strict $.* ? (@.type() != "string")')
        AND guard.is_text(t ->> 'systemScope', 500) AND guard.is_text(t ->> 'policyRef', 500)
        AND guard.is_text(t ->> 'evidenceRef', 500) AND t ->> 'evidenceSha256' ~ '^[0-9a-f]{64}$'
        AND t ->> 'outcome' IN ('documented_retention', 'documented_erasure', 'unknown'),
      'task_invalid', jsonb_build_object('domain', t -> 'domain'));
    PERFORM guard.require(
      CASE WHEN t ->> 'outcome' = 'documented_retention' THEN guard.is_future(t ->> 'reviewBy') ELSE NOT t ? 'reviewBy' END,
      'review_deadline_invalid', jsonb_build_object('domain', t -> 'domain'));
  END LOOP;
END $$;

CREATE FUNCTION guard.has_exact_ledger(c erasure_case) RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
  RETURN EXISTS (
    SELECT FROM execution e JOIN inventory i ON i.id = e.inventory_id
    WHERE e.id = c.execution_id AND e.inventory_id = c.inventory_id AND e.verified_at IS NOT NULL
      AND ARRAY(SELECT scope FROM ledger_entry WHERE execution_id = e.id ORDER BY 1)
        = ARRAY(SELECT jsonb_array_elements_text(i.scopes) ORDER BY 1));
END $$;

-- Why this operator could not propose now, the weightiest reason first.
CREATE FUNCTION guard.obstacles(c erasure_case, p_operator uuid) RETURNS text[]
LANGUAGE plpgsql AS $$
BEGIN
  IF c.closed_at IS NOT NULL THEN
    RETURN ARRAY['case_closed'];
  END IF;
  RETURN array_remove(ARRAY[
    CASE WHEN c.holds > 0 THEN 'on_hold' END,
    CASE WHEN guard.has_blocker(c.blockers, 'inventory_drift') THEN 'inventory_drift' END,
    CASE WHEN c.stage <> 'awaiting_review' OR c.blockers <> '[]' THEN 'not_awaiting_review' END,
    CASE WHEN c.assignee_id IS NULL OR c.assignee_id <> p_operator THEN 'not_assigned' END,
    CASE WHEN c.identity_reference IS NULL OR c.identity_verified_at IS NULL THEN 'identity_unverified' END,
    CASE WHEN NOT guard.has_exact_ledger(c) THEN 'execution_incomplete' END
  ], NULL);
END $$;

-- The eighth domain, which nobody declares. It is computed for the proposal, and again for the completion.
CREATE FUNCTION guard.owned_execution(c erasure_case) RETURNS jsonb
LANGUAGE plpgsql AS $$
BEGIN
  RETURN jsonb_build_object(
    'caseId', c.id,
    'caseRevision', c.revision,
    'subjectBinding', encode(sha256(uuid_send(c.id) || c.subject_digest || coalesce(c.witness_digest, '')), 'hex'),
    'operatorId', c.assignee_id,
    'identity', jsonb_build_object(
      'method', c.identity_method, 'reference', c.identity_reference, 'verifiedAt', guard.iso(c.identity_verified_at),
      'vouchedBy', CASE WHEN c.identity_verified_by IS NULL THEN 'application' ELSE 'staff' END,
      'recordedBy', c.identity_recorded_by, 'verifiedBy', c.identity_verified_by),
    'inventoryChecksum', (SELECT checksum FROM inventory WHERE id = c.inventory_id),
    'execution', (
      SELECT jsonb_build_object('id', id, 'number', number, 'approvedBy', approved_by, 'planChecksum', plan_checksum,
                                'verifiedAt', guard.iso(verified_at))
      FROM execution WHERE id = c.execution_id),
    'scopes', (
      SELECT jsonb_agg(jsonb_build_object('name', scope, 'rules', rules) ORDER BY id)
      FROM ledger_entry WHERE execution_id = c.execution_id),
    'rulings', (
      SELECT coalesce(jsonb_agg(jsonb_build_object(
        'id', id, 'kind', kind, 'decision', decision, 'concerns', jsonb_array_length(concern_ids), 'reason', reason,
        'proposedBy', proposed_by, 'approvedBy', approved_by) ORDER BY approved_at, id), '[]')
      FROM ruling WHERE case_id = c.id AND approved_at IS NOT NULL));
END $$;

-- Why this proposal could not complete its case now, short of reading the stores.
CREATE FUNCTION guard.completion_obstacles(c erasure_case, p proposal) RETURNS text[]
LANGUAGE plpgsql AS $$
DECLARE
  v_obstacles text[] := guard.obstacles(c, p.proposer_id);
BEGIN
  RETURN array_remove(ARRAY[
    CASE WHEN v_obstacles[1] IN ('case_closed', 'on_hold', 'inventory_drift') THEN v_obstacles[1] END,
    CASE WHEN NOT guard.holds_capability(p.proposer_id, 'operate') THEN 'proposer_revoked' END,
    CASE WHEN cardinality(v_obstacles) > 0
           OR guard.owned_execution(c) IS DISTINCT FROM p.manifest::jsonb -> 'ownedExecution' THEN 'stale_revision' END,
    CASE WHEN c.proposal_id IS DISTINCT FROM p.id THEN 'proposal_superseded' END,
    CASE WHEN EXISTS (SELECT FROM handling_task WHERE proposal_id = p.id AND outcome = 'unknown')
         THEN 'unknown_outcome' END,
    CASE WHEN EXISTS (SELECT FROM handling_task WHERE proposal_id = p.id AND review_by <= clock_timestamp())
         THEN 'deadline_passed' END
  ], NULL);
END $$;

CREATE FUNCTION guard.require_none(p_obstacles text[]) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM guard.require(cardinality(p_obstacles) = 0, p_obstacles[1]);
END $$;

CREATE FUNCTION guard.require_reviewable(c erasure_case, p proposal, p_decision text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM guard.require(NOT EXISTS (SELECT FROM review WHERE proposal_id = p.id), 'already_reviewed');
  PERFORM guard.require(c.closed_at IS NULL, 'case_closed');
  IF p_decision = 'complete_handling' THEN
    PERFORM guard.require_none(guard.completion_obstacles(c, p));
  END IF;
END $$;

-- The stores' answer is the service's word, but it must have given one.
CREATE FUNCTION guard.has_residue(p_residue jsonb) RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM guard.require(jsonb_typeof(p_residue) = 'array', 'stores_not_read');
  RETURN p_residue <> '[]';
END $$;
