-- One replay runs at a time. A newer one takes over, since the older may have passed what a second restore undid.
CREATE FUNCTION guard.begin_replay(r replay) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM guard.require(r.whole OR NOT EXISTS (SELECT FROM replay WHERE status = 'running' AND whole), 'replay_running');
  UPDATE replay
  SET status = 'failed', finished_at = now(),
      blockers = '[{"code": "superseded", "message": "A newer replay has taken over."}]'
  WHERE finished_at IS NULL AND id <> r.id;
  UPDATE replay SET status = 'running' WHERE id = r.id;
END $$;

-- Rulings on ambiguous subjects hold for this replay alone, and take a second person.
CREATE FUNCTION control.request_replay(p_actor uuid, p_assurance text, p_all boolean, p_confirm jsonb, p_exclude jsonb)
RETURNS uuid LANGUAGE plpgsql AS $$
DECLARE
  r replay;
BEGIN
  PERFORM guard.authorize(p_actor, p_assurance, 'operate');
  PERFORM guard.require(guard.current_inventory() IS NOT NULL, 'no_inventory');
  PERFORM guard.require(NOT guard.is_restored(), 'control_restored');
  PERFORM guard.require(NOT EXISTS (
    SELECT FROM jsonb_array_elements_text(p_confirm || p_exclude) named
    WHERE NOT EXISTS (SELECT FROM erasure_case WHERE id = named::uuid)), 'case_not_found');
  PERFORM pg_advisory_xact_lock(hashtext('quietus.replay'));
  INSERT INTO replay (status, whole, confirmed, excluded, requested_by)
  VALUES ('awaiting_approval', p_all, p_confirm, p_exclude, p_actor) RETURNING * INTO r;
  PERFORM guard.audit('replay.requested', p_actor, r.id,
                      jsonb_build_object('all', p_all, 'confirm', p_confirm, 'exclude', p_exclude));
  IF p_confirm || p_exclude = '[]' THEN
    PERFORM guard.begin_replay(r);
  END IF;
  RETURN r.id;
END $$;

CREATE FUNCTION control.approve_replay(p_actor uuid, p_assurance text, p_replay uuid) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  r replay;
BEGIN
  PERFORM guard.authorize(p_actor, p_assurance, 'review');
  PERFORM pg_advisory_xact_lock(hashtext('quietus.replay'));
  SELECT * INTO r FROM replay WHERE id = p_replay;
  PERFORM guard.require(FOUND, 'not_found');
  PERFORM guard.require(r.requested_by <> p_actor, 'second_person_required');
  IF r.approved_by IS NOT NULL THEN
    RETURN;
  END IF;
  PERFORM guard.require(r.status = 'awaiting_approval', 'nothing_to_approve');
  PERFORM guard.require(guard.holds_capability(r.requested_by, 'operate'), 'proposer_revoked');
  PERFORM guard.require(NOT guard.is_restored(), 'control_restored');
  UPDATE replay SET approved_by = p_actor WHERE id = r.id;
  PERFORM guard.begin_replay(r);
  PERFORM guard.audit('replay.approved', p_actor, r.id);
END $$;

-- The cases whose newest verified execution is within these positions, with what a replay needs of each.
-- A follow-up's addresses are copies, and count only where the case that it follows was undone as well.
CREATE FUNCTION control.ledger_page(p_after bigint, p_through bigint) RETURNS json
LANGUAGE plpgsql SET jit = off AS $$
BEGIN
  PERFORM guard.require_service();
  RETURN (
    SELECT coalesce(json_agg(page), '[]') FROM (
      SELECT c.id AS "caseId", verified.ids AS "executionIds", encode(c.sealed_subject, 'base64') AS subject,
             encode(c.witness_digest, 'base64') AS witness, c.witness_columns AS "witnessColumns",
             EXISTS (SELECT FROM hold h WHERE h.lifted_at IS NULL AND h.subject_digest = c.subject_digest
                     AND guard.same_witness(h.witness_digest, c.witness_digest)) AS "isHeld",
             ARRAY(SELECT json_build_array(identifier, kind, encode(sealed_value, 'base64')) FROM captured_value
                   WHERE case_id = c.id AND identifier <> 'subject' AND (kind = 'id' OR c.follows_id IS NULL)) AS values,
             ARRAY(SELECT json_build_array(decision, encode(sealed_concerns, 'base64')) FROM ruling
                   WHERE case_id = c.id AND approved_at IS NOT NULL AND sealed_concerns IS NOT NULL AND kind <> 'subject'
                   ORDER BY proposed_at) AS rulings
      FROM execution e JOIN erasure_case c ON c.id = e.case_id,
        LATERAL (SELECT array_agg(id ORDER BY number) AS ids, max(position) AS newest FROM execution
                 WHERE case_id = e.case_id AND position IS NOT NULL) verified
      WHERE e.position > p_after AND e.position <= p_through AND e.position = verified.newest
      ORDER BY e.position) page);
END $$;

-- About 4 MB of the stored pages of many cases.
CREATE FUNCTION control.pages_of(p_cases jsonb, p_topic text, p_after bigint) RETURNS json
LANGUAGE plpgsql SET jit = off AS $$
BEGIN
  PERFORM guard.require_service();
  RETURN (
    SELECT json_build_object('last', max(id), 'pages', coalesce(json_agg(encode(sealed_page, 'base64')), '[]'),
                             'isEnd', coalesce(max(through) < 4000000, true))
    FROM (SELECT id, sealed_page, sum(octet_length(sealed_page)) OVER (ORDER BY id) AS through FROM stored_page
          WHERE case_id = ANY (ARRAY(SELECT jsonb_array_elements_text(p_cases)::uuid)) AND topic = p_topic AND id > p_after) p
    WHERE through - octet_length(sealed_page) < 4000000);
END $$;

-- What a replay stores comes after the verification that sets expiries, so it gets its own here.
CREATE FUNCTION control.add_replayed_values(p_case uuid, p_values jsonb, p_keep_addresses interval) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM guard.require_service();
  PERFORM guard.store_values(p_case, p_values);
  UPDATE captured_value SET expires_at = now() + p_keep_addresses
  WHERE case_id = p_case AND kind <> 'id'
    AND digest IN (SELECT decode(value ->> 'digest', 'hex') FROM jsonb_array_elements(p_values));
END $$;

CREATE FUNCTION control.add_replayed_page(
  p_case uuid, p_topic text, p_digest bytea, p_sealed_page bytea, p_keep_addresses interval
) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  PERFORM guard.require_service();
  INSERT INTO stored_page (case_id, topic, digest, sealed_page, expires_at)
  VALUES (p_case, p_topic, p_digest, p_sealed_page, CASE WHEN p_topic <> 'objects' THEN now() + p_keep_addresses END)
  ON CONFLICT DO NOTHING;
END $$;

-- Only the attempt that began where the replay still stands is heard, so no page is counted twice.
CREATE FUNCTION control.record_replay(
  p_replay uuid, p_began_at bigint, p_status text, p_blockers jsonb,
  p_position bigint DEFAULT NULL, p_totals jsonb DEFAULT NULL, p_findings jsonb DEFAULT '[]'
) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  PERFORM guard.require_service();
  UPDATE replay
  SET status = p_status, blockers = p_blockers, position = coalesce(p_position, position),
      totals = coalesce(p_totals, totals), finished_at = CASE WHEN p_status <> 'running' THEN now() END
  WHERE id = p_replay AND status = 'running' AND position IS NOT DISTINCT FROM p_began_at;
  IF NOT FOUND THEN
    RETURN;
  END IF;
  INSERT INTO replay_finding (replay_id, case_id, result, blockers)
  SELECT p_replay, "caseId", result, blockers
  FROM jsonb_to_recordset(p_findings) AS f ("caseId" uuid, result text, blockers jsonb) ON CONFLICT DO NOTHING;
  IF p_status <> 'running' THEN
    PERFORM guard.audit('replay.' || p_status, NULL, p_replay, coalesce(p_totals -> 'cases', '{}'));
  END IF;
END $$;
