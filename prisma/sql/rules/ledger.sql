-- A version 7 UUID. Executions get one, so that the greatest ID in a store's journal is the newest execution's.
CREATE FUNCTION guard.time_ordered_id() RETURNS uuid
LANGUAGE sql RETURN (lpad(to_hex((extract(epoch FROM clock_timestamp()) * 1000)::bigint), 12, '0') || '7'
                     || substr(replace(gen_random_uuid()::text, '-', ''), 14))::uuid;

-- The lock lasts until commit, so positions become visible in order, and a reader never passes one that is yet to come.
CREATE FUNCTION guard.next_position() RETURNS bigint
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM pg_advisory_xact_lock(hashtext('quietus.ledger'));
  RETURN (SELECT coalesce(max(position), 0) + 1 FROM execution);
END $$;

CREATE FUNCTION guard.newest_unknown(p_journalled jsonb) RETURNS uuid
LANGUAGE plpgsql AS $$
BEGIN
  RETURN (SELECT entry::uuid FROM jsonb_array_elements_text(p_journalled) entry
          WHERE (SELECT true FROM execution WHERE id = entry::uuid) IS NULL
            AND NOT EXISTS (SELECT FROM control_restore WHERE newest_lost >= entry::uuid)
          ORDER BY 1 DESC LIMIT 1);
END $$;

-- Takes the newest executions in a store's journal. A restore loses the newest first, so these are enough to show one.
CREATE FUNCTION guard.is_restored(p_journalled jsonb DEFAULT NULL) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
  v_lost uuid;
  v_restore uuid;
BEGIN
  IF p_journalled IS NOT NULL AND guard.newest_unknown(p_journalled) IS NOT NULL THEN
    PERFORM pg_advisory_xact_lock(hashtext('quietus.restore'));
    v_lost := guard.newest_unknown(p_journalled);
  END IF;
  IF v_lost IS NOT NULL THEN
    UPDATE control_restore SET newest_lost = v_lost WHERE acknowledged_at IS NULL;
    IF NOT FOUND THEN
      INSERT INTO control_restore (newest_lost) VALUES (v_lost) RETURNING id INTO v_restore;
      PERFORM guard.audit('control_restore.detected', NULL, v_restore);
    END IF;
  END IF;
  RETURN EXISTS (SELECT FROM control_restore WHERE acknowledged_at IS NULL);
END $$;

-- Under the lock, either the acknowledgement sees this case blocked, or this sees the acknowledgement.
CREATE FUNCTION guard.block_for_restore(p_case uuid, p_execution uuid) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM pg_advisory_xact_lock_shared(hashtext('quietus.restore'));
  IF guard.is_restored() THEN
    PERFORM control.set_blockers(p_case, p_execution, jsonb_build_array(jsonb_build_object(
      'code', 'control_restored', 'concernIds', '[]'::jsonb,
      'message', 'The control database was restored, and may have lost holds and cancellations. '
        || 'The case goes on once an administrator has run `quietus ledger acknowledge`.')));
  END IF;
END $$;
