CREATE FUNCTION control.propose_inventory(p_actor uuid, p_assurance text, p_checksum text, p_source text, p_scopes jsonb)
RETURNS uuid LANGUAGE plpgsql AS $$
DECLARE
  v_inventory uuid;
BEGIN
  PERFORM guard.authorize(p_actor, p_assurance, 'operate');
  PERFORM pg_advisory_xact_lock(hashtext('quietus.inventory'));
  SELECT id INTO v_inventory FROM inventory
  WHERE checksum = p_checksum AND (id = guard.current_inventory() OR version IS NULL AND proposed_by = p_actor)
  ORDER BY version NULLS LAST LIMIT 1;
  IF NOT FOUND THEN
    INSERT INTO inventory (checksum, source, scopes, proposed_by) VALUES (p_checksum, p_source, p_scopes, p_actor)
    RETURNING id INTO v_inventory;
    PERFORM guard.audit('inventory.proposed', p_actor, v_inventory, jsonb_build_object('checksum', p_checksum));
  END IF;
  RETURN v_inventory;
END $$;

-- Returns the cases to wake: those that drift has blocked move to the new inventory.
CREATE FUNCTION control.approve_inventory(p_actor uuid, p_assurance text, p_inventory uuid, p_checksum text)
RETURNS uuid[] LANGUAGE plpgsql AS $$
DECLARE
  i inventory;
  v_cases uuid[];
BEGIN
  PERFORM guard.authorize(p_actor, p_assurance, 'review');
  PERFORM pg_advisory_xact_lock(hashtext('quietus.inventory'));
  SELECT * INTO i FROM inventory WHERE id = p_inventory;
  PERFORM guard.require(FOUND, 'not_found');
  PERFORM guard.require(i.proposed_by <> p_actor, 'second_person_required');
  PERFORM guard.require(i.checksum = p_checksum, 'checksum_mismatch');
  IF i.version IS NOT NULL THEN
    PERFORM guard.require(i.id = guard.current_inventory(), 'inventory_superseded');
    RETURN '{}';
  END IF;
  PERFORM guard.require(guard.holds_capability(i.proposed_by, 'operate'), 'proposer_revoked');
  UPDATE inventory
  SET approved_by = p_actor, frozen_at = now(), version = (SELECT coalesce(max(version), 0) + 1 FROM inventory)
  WHERE id = i.id;
  PERFORM guard.audit('inventory.frozen', p_actor, i.id, jsonb_build_object('checksum', i.checksum));
  v_cases := ARRAY(SELECT id FROM erasure_case WHERE status = 'blocked' AND guard.has_blocker(blockers, 'inventory_drift')
                   ORDER BY id FOR NO KEY UPDATE);
  UPDATE erasure_case SET wake_requested_at = now() WHERE id = ANY (v_cases);
  RETURN v_cases;
END $$;
