-- Records a verified person's decision for the workflow to settle, and returns the attempt's ID. An identical
-- request gets the attempt that it made before: the final one, a waiting one, or a refusal that it has not yet heard of.
CREATE FUNCTION control.request_review(
  p_actor uuid, p_assurance text, p_proposal uuid, p_manifest_checksum text, p_decision text, p_reason text
) RETURNS uuid LANGUAGE plpgsql AS $$
DECLARE
  c erasure_case;
  p proposal;
  v_attempt uuid;
BEGIN
  PERFORM guard.require_service();
  PERFORM guard.require(p_assurance = 'aal2', 'assurance_too_low');
  SELECT * INTO p FROM proposal WHERE id = p_proposal;
  -- Ahead of the capability, since being granted it would not help the proposer.
  PERFORM guard.require((p.proposer_id = p_actor) IS NOT TRUE, 'reviewer_is_proposer');
  PERFORM guard.authorize(p_actor, p_assurance, 'review');
  PERFORM guard.require(p_decision IN ('complete_handling', 'reject'), 'invalid_request');
  PERFORM guard.require_reason(p_reason);
  PERFORM guard.require(p.id IS NOT NULL, 'proposal_not_found');
  PERFORM guard.require(p.manifest_checksum = p_manifest_checksum, 'checksum_mismatch');
  c := guard.lock_case(p.case_id);

  SELECT id INTO v_attempt FROM review_attempt
  WHERE proposal_id = p.id AND reviewer_id = p_actor AND decision = p_decision AND reason = p_reason
    AND (outcome IN ('accepted', 'rejected') OR NOT reported AND created_at > now() - interval '5 minutes')
  ORDER BY outcome IN ('accepted', 'rejected') DESC NULLS LAST, created_at DESC LIMIT 1;
  IF NOT FOUND THEN
    PERFORM guard.require_reviewable(c, p, p_decision);
    INSERT INTO review_attempt (proposal_id, case_id, reviewer_id, assurance, manifest_checksum, decision, reason)
    VALUES (p.id, c.id, p_actor, p_assurance, p_manifest_checksum, p_decision, p_reason) RETURNING id INTO v_attempt;
  END IF;
  RETURN v_attempt;
END $$;

CREATE FUNCTION guard.record_review(a review_attempt, p proposal) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  v_accepted boolean := a.decision = 'complete_handling';
  v_outcome text := CASE WHEN v_accepted THEN 'accepted' ELSE 'rejected' END;
BEGIN
  INSERT INTO review (proposal_id, attempt_id, reviewer_id, decision, reason, receipt)
  VALUES (p.id, a.id, a.reviewer_id, a.decision, a.reason, jsonb_build_object(
    'caseId', p.case_id, 'proposalId', p.id, 'executionId', p.execution_id, 'manifestChecksum', p.manifest_checksum,
    'decision', a.decision, 'outcome', v_outcome, 'reason', a.reason, 'proposerId', p.proposer_id,
    'reviewerId', a.reviewer_id, 'decidedAt', guard.iso(now()), 'meaning', p.manifest::jsonb -> 'meaning'));
  UPDATE review_attempt SET outcome = v_outcome WHERE id = a.id;
  IF v_accepted THEN
    UPDATE erasure_case SET stage = 'completed', closed_at = now(), wake_requested_at = now()
    WHERE id = p.case_id AND status = 'awaiting_review' AND revision = p.case_revision;
    PERFORM guard.require(FOUND, 'stale_revision');
    INSERT INTO retention_review (case_id, domain, due_at)
    SELECT p.case_id, domain, review_by FROM handling_task WHERE proposal_id = p.id AND review_by IS NOT NULL;
  ELSE
    UPDATE erasure_case SET proposal_id = NULL WHERE id = p.case_id AND proposal_id = p.id;
  END IF;
  PERFORM guard.record(p.case_id, CASE WHEN v_accepted THEN 'completed' ELSE 'proposal_rejected' END, a.reviewer_id,
    jsonb_build_object('proposalId', p.id, 'manifestChecksum', p.manifest_checksum, 'reason', a.reason));
END $$;

CREATE FUNCTION control.refuse_review(p_case uuid, p_attempt uuid, p_refusal text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  a review_attempt;
BEGIN
  PERFORM guard.require_service();
  PERFORM guard.lock_case(p_case);
  UPDATE review_attempt SET outcome = 'refused', refusal = p_refusal
  WHERE id = p_attempt AND case_id = p_case AND outcome IS NULL RETURNING * INTO a;
  IF FOUND THEN
    PERFORM guard.record(p_case, 'review_refused', a.reviewer_id, jsonb_build_object('proposalId', a.proposal_id, 'code', p_refusal));
  END IF;
END $$;

-- Settles an attempt once, and returns {outcome, refusal}. A refusal is stored, not raised, so that it is final.
CREATE FUNCTION control.settle_review(p_case uuid, p_attempt uuid, p_residue jsonb) RETURNS jsonb
LANGUAGE plpgsql AS $$
DECLARE
  a review_attempt;
  c erasure_case;
  p proposal;
BEGIN
  PERFORM guard.require_service();
  c := guard.lock_case(p_case);
  SELECT * INTO a FROM review_attempt WHERE id = p_attempt AND case_id = p_case;
  PERFORM guard.require(FOUND, 'not_found');
  IF a.outcome IS NULL THEN
    SELECT * INTO p FROM proposal WHERE id = a.proposal_id;
    BEGIN
      PERFORM guard.require(a.created_at > clock_timestamp() - interval '5 minutes', 'attempt_expired');
      PERFORM guard.authorize(a.reviewer_id, a.assurance, 'review');
      PERFORM guard.require_reviewable(c, p, a.decision);
      IF a.decision = 'complete_handling' AND guard.has_residue(p_residue) THEN
        PERFORM control.refuse_review(c.id, a.id, 'records_recreated');
        PERFORM guard.await_approval(c.id, c.inventory_id, 'records_recreated', p_residue, a.reviewer_id);
      ELSE
        PERFORM guard.record_review(a, p);
      END IF;
    EXCEPTION WHEN SQLSTATE 'QU001' THEN
      PERFORM control.refuse_review(c.id, a.id, SQLERRM);
    END;
  END IF;
  RETURN (SELECT jsonb_build_object('outcome', outcome, 'refusal', refusal) FROM review_attempt WHERE id = a.id);
END $$;

-- After this, the same request is a new attempt.
CREATE FUNCTION control.report_refusal(p_attempt uuid) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM guard.require_service();
  UPDATE review_attempt SET reported = true WHERE id = p_attempt AND outcome = 'refused';
END $$;
