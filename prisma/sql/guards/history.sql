-- These bind the owner too, and so every command.
CREATE FUNCTION guard.refuse_change() RETURNS trigger
LANGUAGE plpgsql AS $$
BEGIN
  RAISE EXCEPTION USING ERRCODE = 'QU001', MESSAGE = 'immutable', DETAIL = jsonb_build_object('table', TG_TABLE_NAME);
END $$;

DO $$
DECLARE
  v_table text;
BEGIN
  FOREACH v_table IN ARRAY ARRAY['proposal', 'handling_task', 'review', 'certificate', 'ledger_entry', 'case_event', 'audit_entry'] LOOP
    EXECUTE format('CREATE TRIGGER is_append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON %I
                    FOR EACH STATEMENT EXECUTE FUNCTION guard.refuse_change()', v_table);
  END LOOP;
END $$;

CREATE TRIGGER is_frozen BEFORE UPDATE OR DELETE ON inventory
FOR EACH ROW WHEN (OLD.version IS NOT NULL) EXECUTE FUNCTION guard.refuse_change();

CREATE TRIGGER is_verified BEFORE UPDATE OR DELETE ON execution
FOR EACH ROW WHEN (OLD.verified_at IS NOT NULL) EXECUTE FUNCTION guard.refuse_change();

CREATE TRIGGER is_settled BEFORE UPDATE OF outcome, refusal ON review_attempt
FOR EACH ROW WHEN (OLD.outcome IS NOT NULL) EXECUTE FUNCTION guard.refuse_change();
