-- A hold blocks a case with no `blocked` event: when the first is placed, or when the case opens under one.
CREATE FUNCTION guard.queue_webhooks(p_case uuid, p_event text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  c erasure_case;
  v_type text := CASE p_event WHEN 'verified' THEN 'erased' WHEN 'completed' THEN 'completed' ELSE 'blocked' END;
  v_data jsonb := jsonb_build_object('id', p_case);
BEGIN
  SELECT * INTO c FROM erasure_case WHERE id = p_case;
  IF v_type = 'blocked' THEN
    IF c.status <> 'blocked' OR p_event = 'hold_placed' AND c.holds > 1 THEN
      RETURN;
    END IF;
    v_data := v_data || jsonb_build_object('codes', ARRAY(
      SELECT blocker ->> 'code' FROM jsonb_array_elements(c.blockers) blocker
      UNION SELECT 'on_hold' WHERE c.holds > 0 ORDER BY 1));
  END IF;
  INSERT INTO webhook_delivery (target_id, body, due_at)
  SELECT id, jsonb_build_object('type', 'erasure.' || v_type, 'timestamp', guard.iso(now()), 'data', v_data),
         date_trunc('milliseconds', now())
  FROM webhook_target WHERE removed_at IS NULL;
END $$;

CREATE FUNCTION control.add_webhook_target(p_actor uuid, p_assurance text, p_sealed_endpoint bytea) RETURNS uuid
LANGUAGE plpgsql AS $$
DECLARE
  v_target uuid;
BEGIN
  PERFORM guard.authorize(p_actor, p_assurance, 'administer');
  PERFORM pg_advisory_xact_lock(hashtext('quietus.webhook_targets'));
  PERFORM guard.require((SELECT count(*) FROM webhook_target WHERE removed_at IS NULL) < 10, 'too_many_targets');
  INSERT INTO webhook_target (sealed_endpoint) VALUES (p_sealed_endpoint) RETURNING id INTO v_target;
  PERFORM guard.audit('webhook_target.added', p_actor, v_target);
  RETURN v_target;
END $$;

CREATE FUNCTION control.remove_webhook_target(p_actor uuid, p_assurance text, p_target uuid) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM guard.authorize(p_actor, p_assurance, 'administer');
  UPDATE webhook_target SET removed_at = coalesce(removed_at, now()) WHERE id = p_target;
  PERFORM guard.require(FOUND, 'not_found');
  DELETE FROM webhook_delivery WHERE target_id = p_target;
  PERFORM guard.audit('webhook_target.removed', p_actor, p_target);
END $$;

-- Gives each delivery that has failed a fresh round of attempts, beginning now.
CREATE FUNCTION control.retry_webhooks(p_actor uuid, p_assurance text, p_target uuid) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM guard.authorize(p_actor, p_assurance, 'administer');
  PERFORM guard.require(EXISTS (SELECT FROM webhook_target WHERE id = p_target AND removed_at IS NULL), 'not_found');
  UPDATE webhook_delivery SET attempts = 0, due_at = date_trunc('milliseconds', now())
  WHERE target_id = p_target AND failed_at IS NOT NULL;
  PERFORM guard.audit('webhook_target.retried', p_actor, p_target);
END $$;

-- A claim only moves the due time past the longest call. So no other worker takes it, and a crash loses nothing.
CREATE FUNCTION control.claim_webhooks(p_target uuid, p_limit int) RETURNS jsonb
LANGUAGE plpgsql AS $$
DECLARE
  v_claimed jsonb;
BEGIN
  PERFORM guard.require_service();
  WITH due AS MATERIALIZED (
    SELECT id FROM webhook_delivery WHERE target_id = p_target AND due_at <= now()
    ORDER BY due_at LIMIT p_limit FOR UPDATE SKIP LOCKED
  ), claimed AS (
    UPDATE webhook_delivery d SET due_at = now() + interval '30 seconds' FROM due WHERE d.id = due.id RETURNING d.id, body)
  SELECT coalesce(jsonb_agg(claimed), '[]') INTO v_claimed FROM claimed;
  RETURN v_claimed;
END $$;

-- Takes {id, failure} for each call made. The wait triples from 5 seconds to 6 hours, so 20 attempts span three days.
CREATE FUNCTION control.settle_webhooks(p_results jsonb) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM guard.require_service();
  WITH result AS (SELECT * FROM jsonb_to_recordset(p_results) AS r (id uuid, failure text)),
  delivered AS (DELETE FROM webhook_delivery WHERE id = ANY (ARRAY(SELECT id FROM result WHERE failure IS NULL)))
  UPDATE webhook_delivery d
  SET attempts = attempts + 1, last_failure = failure, failed_at = now(),
      due_at = CASE WHEN attempts + 1 < 20 THEN
        now() + least(interval '5 seconds' * 3 ^ attempts, interval '6 hours') * (0.9 + random() / 5) END
  FROM result WHERE d.id = result.id AND failure IS NOT NULL;
END $$;

-- How each target's deliveries stand.
CREATE FUNCTION control.webhook_backlogs() RETURNS jsonb
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM guard.require_service();
  RETURN (
    SELECT coalesce(jsonb_object_agg(target_id, to_jsonb(backlog) - 'target_id'), '{}') FROM (
      SELECT target_id, count(*) FILTER (WHERE failed_at IS NULL) AS waiting,
             count(*) FILTER (WHERE failed_at IS NOT NULL AND due_at IS NOT NULL) AS failing,
             count(*) FILTER (WHERE due_at IS NULL) AS abandoned,
             (array_agg(last_failure ORDER BY failed_at DESC NULLS LAST))[1] AS "lastFailure",
             guard.iso(max(failed_at)) AS "lastFailedAt"
      FROM webhook_delivery GROUP BY target_id) backlog);
END $$;
