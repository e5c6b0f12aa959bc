-- With a next date the retention goes on. Without one, the operator states that it has ended.
CREATE FUNCTION control.close_retention_review(
  p_actor uuid, p_assurance text, p_review uuid, p_reason text, p_review_by timestamptz DEFAULT NULL
) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  r retention_review;
BEGIN
  PERFORM guard.authorize(p_actor, p_assurance, 'operate');
  PERFORM guard.require_reason(p_reason);
  PERFORM guard.require(p_review_by IS NULL OR isfinite(p_review_by) AND p_review_by > now(), 'review_deadline_invalid');
  UPDATE retention_review SET closed_at = now() WHERE id = p_review AND closed_at IS NULL RETURNING * INTO r;
  PERFORM guard.require(FOUND, 'not_found');
  INSERT INTO retention_review (case_id, domain, due_at) SELECT r.case_id, r.domain, p_review_by WHERE p_review_by IS NOT NULL;
  PERFORM guard.record(r.case_id, 'retention_reviewed', p_actor,
    jsonb_build_object('domain', r.domain, 'reason', p_reason, 'reviewBy', guard.iso(p_review_by)));
END $$;
