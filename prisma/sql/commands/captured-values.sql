-- The witnesses of the revoked cases that captured this `id` value, unless it may be someone else's: it is
-- the concern of a blocker, or staff have excluded it.
CREATE FUNCTION control.find_suppression(p_digest bytea) RETURNS jsonb
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM guard.require_service();
  RETURN (
    SELECT coalesce(jsonb_agg(jsonb_build_object('digest', encode(c.witness_digest, 'hex'), 'columns', c.witness_columns)), '[]')
    FROM captured_value v JOIN erasure_case c ON c.id = v.case_id
    WHERE v.digest = p_digest AND v.kind = 'id' AND c.revoked_at IS NOT NULL
      AND NOT jsonb_path_query_array(c.blockers, '$[*].concernIds[*]') ? encode(p_digest, 'hex')
      AND NOT EXISTS (SELECT FROM ruling r WHERE r.case_id = c.id AND r.decision = 'exclude'
                      AND r.approved_at IS NOT NULL AND r.concern_ids ? encode(p_digest, 'hex')));
END $$;

CREATE FUNCTION guard.may_shred(c erasure_case) RETURNS boolean
LANGUAGE sql RETURN c.closed_at IS NOT NULL AND guard.count_holds(c.subject_digest, c.witness_digest) = 0;

-- Returns how many addresses and handles went. The rulings' copies of them go too, and so do the pages that expire.
CREATE FUNCTION control.shred_expired_values() RETURNS int
LANGUAGE plpgsql AS $$
DECLARE
  v_count int;
BEGIN
  PERFORM guard.require_service();
  -- A hold may be among what was lost.
  IF guard.is_restored() THEN
    RETURN 0;
  END IF;
  DELETE FROM stored_page p USING erasure_case c WHERE p.expires_at <= now() AND c.id = p.case_id AND guard.may_shred(c);
  WITH shredded AS (
    DELETE FROM captured_value v USING erasure_case c
    WHERE v.expires_at <= now() AND c.id = v.case_id AND guard.may_shred(c)
    RETURNING v.case_id, v.digest
  ), rulings AS (
    UPDATE ruling r SET sealed_concerns = NULL FROM shredded s
    WHERE r.case_id = s.case_id AND r.concern_ids ? encode(s.digest, 'hex')
  )
  SELECT count(*) INTO v_count FROM shredded;
  RETURN v_count;
END $$;
