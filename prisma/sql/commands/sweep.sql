CREATE FUNCTION control.request_sweep(p_actor uuid, p_assurance text) RETURNS uuid
LANGUAGE plpgsql AS $$
DECLARE
  v_sweep uuid;
BEGIN
  PERFORM guard.authorize(p_actor, p_assurance, 'operate');
  PERFORM guard.require(guard.current_inventory() IS NOT NULL, 'no_inventory');
  PERFORM guard.require(NOT guard.is_restored(), 'control_restored');
  INSERT INTO sweep (status, requested_by) VALUES ('running', p_actor) RETURNING id INTO v_sweep;
  PERFORM guard.audit('sweep.requested', p_actor, v_sweep);
  RETURN v_sweep;
END $$;

-- The Schedule has ended whichever of its runs was still going. Sweeps are kept for 90 days.
CREATE FUNCTION control.begin_scheduled_sweep(p_sweep uuid) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM guard.require_service();
  INSERT INTO sweep (id, status) VALUES (p_sweep, 'running') ON CONFLICT DO NOTHING;
  IF FOUND THEN
    UPDATE sweep
    SET status = 'failed', finished_at = now(),
        blockers = blockers || '[{"code": "superseded", "message": "It was still running when the next sweep was due."}]'
    WHERE status = 'running' AND requested_by IS NULL AND id <> p_sweep;
    DELETE FROM sweep WHERE created_at < now() - interval '90 days';
  END IF;
END $$;

CREATE FUNCTION control.record_sweep(p_sweep uuid, p_status text, p_blockers jsonb, p_totals jsonb DEFAULT NULL)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  PERFORM guard.require_service();
  UPDATE sweep
  SET status = p_status, blockers = p_blockers, totals = coalesce(p_totals, totals),
      finished_at = CASE WHEN p_status <> 'running' THEN now() END
  WHERE id = p_sweep AND status = 'running';
END $$;
