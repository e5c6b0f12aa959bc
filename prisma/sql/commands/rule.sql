CREATE FUNCTION guard.require_concerns(c erasure_case, p_concern_ids jsonb) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM guard.require(
    p_concern_ids <> '[]' AND jsonb_path_query_array(c.blockers, '$[*].concernIds[*]') @> p_concern_ids,
    'concern_not_found');
END $$;

CREATE FUNCTION control.propose_ruling(
  p_actor uuid, p_assurance text, p_case uuid, p_ruling uuid, p_kind text, p_decision text, p_concern_ids jsonb,
  p_sealed_concerns bytea, p_reason text
) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  c erasure_case;
  r ruling;
BEGIN
  PERFORM guard.authorize(p_actor, p_assurance, 'operate');
  PERFORM guard.require_reason(p_reason);
  c := guard.lock_open_case(p_case);
  SELECT * INTO r FROM ruling WHERE id = p_ruling;
  IF FOUND THEN
    PERFORM guard.require((r.case_id, r.proposed_by, r.decision, r.concern_ids, r.reason)
                          = (p_case, p_actor, p_decision, p_concern_ids, p_reason), 'id_reused');
    RETURN;
  END IF;
  PERFORM guard.require_concerns(c, p_concern_ids);
  PERFORM guard.require(
    p_kind IN ('value', 'subject') OR (p_kind, p_decision) IN (('object', 'confirm'), ('identifier', 'exclude')),
    'ruling_invalid');
  INSERT INTO ruling (id, case_id, kind, decision, concern_ids, sealed_concerns, reason, proposed_by)
  VALUES (p_ruling, p_case, p_kind, p_decision, p_concern_ids, p_sealed_concerns, p_reason, p_actor);
  PERFORM guard.record(p_case, 'ruling_proposed', p_actor, jsonb_build_object('rulingId', p_ruling));
END $$;

CREATE FUNCTION control.approve_ruling(p_actor uuid, p_assurance text, p_case uuid, p_ruling uuid) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  c erasure_case;
  r ruling;
BEGIN
  PERFORM guard.authorize(p_actor, p_assurance, 'review');
  c := guard.lock_open_case(p_case);
  SELECT * INTO r FROM ruling WHERE id = p_ruling AND case_id = p_case;
  PERFORM guard.require(FOUND, 'not_found');
  PERFORM guard.require(r.proposed_by <> p_actor, 'second_person_required');
  IF r.approved_at IS NOT NULL THEN
    RETURN;
  END IF;
  PERFORM guard.require(guard.holds_capability(r.proposed_by, 'operate'), 'proposer_revoked');
  PERFORM guard.require_concerns(c, r.concern_ids);
  UPDATE ruling SET approved_by = p_actor, approved_at = now() WHERE id = r.id;
  PERFORM guard.unblock(c.id);
  PERFORM guard.record(c.id, 'ruling_approved', p_actor, jsonb_build_object('rulingId', r.id));
END $$;
