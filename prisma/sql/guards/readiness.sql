-- What would let the calling role get past the guards. It asks no role of its caller: the wrong role is a finding.
CREATE FUNCTION control.guard_faults() RETURNS text[]
LANGUAGE plpgsql AS $$
BEGIN
  IF pg_has_role(session_user, current_user, 'MEMBER') THEN
    RETURN ARRAY[format('The role %I is a superuser or owns the control tables. Connect as the service role.', session_user)];
  END IF;
  RETURN ARRAY(
    WITH tables AS (
      SELECT oid, relname, relrowsecurity FROM pg_class WHERE relnamespace = 'control'::regnamespace AND relkind = 'r')
    SELECT format('The role %I holds TRIGGER on %s control table(s), with which it could replace a guard. Revoke it.',
                  session_user, count(*))
    FROM tables WHERE has_table_privilege(session_user, oid, 'TRIGGER') HAVING count(*) > 0
    UNION ALL
    SELECT format('The role %I holds %s on the control database. Revoke it.', session_user, privilege)
    FROM unnest(ARRAY['TEMP', 'CREATE']) privilege WHERE has_database_privilege(session_user, current_database(), privilege)
    UNION ALL
    SELECT format('The role %I holds CREATE on the schema %I. Revoke it.', session_user, nspname)
    FROM pg_namespace WHERE nspname !~ '^pg_' AND has_schema_privilege(session_user, oid, 'CREATE')
    UNION ALL
    SELECT format('The role %I has BYPASSRLS or CREATEROLE. Remove them.', session_user)
    FROM pg_roles WHERE rolname = session_user AND (rolbypassrls OR rolcreaterole)
    UNION ALL
    SELECT format('A guard of control.%I is missing or disabled. Restore it.', relname)
    FROM tables t
    WHERE NOT relrowsecurity
      OR NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = t.oid AND tgfoid = 'guard.refuse_direct_write'::regproc)
      OR EXISTS (SELECT FROM pg_trigger WHERE tgrelid = t.oid AND tgenabled NOT IN ('O', 'A')));
END $$;
