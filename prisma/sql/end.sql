-- A command runs as the owner, so this tells its writes from the service's own. It reads no setting, since the
-- caller could set one.
CREATE FUNCTION guard.refuse_direct_write() RETURNS trigger
LANGUAGE plpgsql AS $$
BEGIN
  IF current_user <> (SELECT pg_get_userbyid(relowner) FROM pg_class WHERE oid = TG_RELID) THEN
    RAISE EXCEPTION USING ERRCODE = 'QU001', MESSAGE = 'direct_write', DETAIL = jsonb_build_object('table', TG_TABLE_NAME);
  END IF;
  RETURN NULL;
END $$;

-- Every table and function gets its protection here, so that a new one cannot go without.
DO $$
DECLARE
  v_table regclass;
  v_function record;
BEGIN
  FOR v_table IN SELECT oid FROM pg_class WHERE relnamespace = 'control'::regnamespace AND relkind = 'r' LOOP
    EXECUTE format('CREATE TRIGGER commands_only BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE ON %s
                    FOR EACH STATEMENT EXECUTE FUNCTION guard.refuse_direct_write()', v_table);
  END LOOP;
  -- A function with a SQL-standard body has its names bound already, and a setting would stop it being inlined.
  FOR v_function IN
    SELECT oid::regprocedure AS name, pronamespace = 'control'::regnamespace AS is_command FROM pg_proc
    WHERE pronamespace = 'control'::regnamespace OR pronamespace = 'guard'::regnamespace AND prosqlbody IS NULL
  LOOP
    EXECUTE format('ALTER FUNCTION %s SECURITY %s SET search_path = pg_catalog, control, pg_temp',
                   v_function.name, CASE WHEN v_function.is_command THEN 'DEFINER' ELSE 'INVOKER' END);
  END LOOP;
END $$;

REVOKE ALL ON ALL FUNCTIONS IN SCHEMA control, guard FROM PUBLIC;
GRANT USAGE ON SCHEMA control TO quietus_service;
GRANT SELECT ON ALL TABLES IN SCHEMA control TO quietus_service;
GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA control TO quietus_service;
RESET search_path;
