-- Only the owner may call this directly, which is how the first administrator comes to be.
CREATE FUNCTION guard.put_staff(p_actor uuid, p_issuer text, p_oidc_subject text, p_name text, p_capabilities jsonb)
RETURNS uuid LANGUAGE plpgsql AS $$
DECLARE
  v_staff uuid;
BEGIN
  INSERT INTO staff (issuer, oidc_subject, name) VALUES (p_issuer, p_oidc_subject, p_name)
  ON CONFLICT (issuer, oidc_subject) DO UPDATE SET name = excluded.name, active = true
  RETURNING id INTO v_staff;
  DELETE FROM staff_role WHERE staff_id = v_staff AND NOT p_capabilities ? capability;
  INSERT INTO staff_role (staff_id, capability) SELECT v_staff, jsonb_array_elements_text(p_capabilities)
  ON CONFLICT DO NOTHING;
  PERFORM guard.audit('staff.saved', p_actor, v_staff, jsonb_build_object('capabilities', p_capabilities));
  RETURN v_staff;
END $$;

-- Administrators take turns, or two who revoke each other would deadlock.
CREATE FUNCTION guard.authorize_staff_change(p_actor uuid, p_assurance text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM pg_advisory_xact_lock(hashtext('quietus.staff'));
  PERFORM guard.authorize(p_actor, p_assurance, 'administer');
END $$;

CREATE FUNCTION guard.require_an_administrator() RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM guard.require(
    EXISTS (SELECT FROM staff JOIN staff_role ON staff_id = id WHERE active AND capability = 'administer'),
    'last_administrator');
END $$;

CREATE FUNCTION control.save_staff(
  p_actor uuid, p_assurance text, p_issuer text, p_oidc_subject text, p_name text, p_capabilities jsonb
) RETURNS uuid LANGUAGE plpgsql AS $$
DECLARE
  v_staff uuid;
BEGIN
  PERFORM guard.authorize_staff_change(p_actor, p_assurance);
  v_staff := guard.put_staff(p_actor, p_issuer, p_oidc_subject, p_name, p_capabilities);
  PERFORM guard.require_an_administrator();
  RETURN v_staff;
END $$;

CREATE FUNCTION control.revoke_staff(p_actor uuid, p_assurance text, p_staff uuid) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM guard.authorize_staff_change(p_actor, p_assurance);
  UPDATE staff SET active = false WHERE id = p_staff;
  PERFORM guard.require(FOUND, 'not_found');
  PERFORM guard.require_an_administrator();
  PERFORM guard.audit('staff.revoked', p_actor, p_staff);
END $$;
