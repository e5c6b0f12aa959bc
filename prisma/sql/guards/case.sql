-- What is derived is derived here, so that no command can forget it.
CREATE FUNCTION guard.derive_case() RETURNS trigger
LANGUAGE plpgsql AS $$
BEGIN
  NEW.status := CASE WHEN NEW.closed_at IS NULL AND (NEW.holds > 0 OR NEW.blockers <> '[]') THEN 'blocked' ELSE NEW.stage END;
  NEW.plan_checksum := CASE WHEN NEW.stage = 'awaiting_approval' THEN guard.checksum(jsonb_build_array(
    NEW.id, NEW.execution_id, NEW.inventory_id, encode(NEW.subject_digest, 'hex'), NEW.identity_method,
    NEW.identity_reference, NEW.plan)::text) END;
  IF TG_OP = 'UPDATE' THEN
    NEW.revision := OLD.revision + (
      (NEW.status, NEW.assignee_id, NEW.identity_method, NEW.identity_reference, NEW.identity_verified_at,
       NEW.holds, NEW.inventory_id, NEW.execution_id) IS DISTINCT FROM
      (OLD.status, OLD.assignee_id, OLD.identity_method, OLD.identity_reference, OLD.identity_verified_at,
       OLD.holds, OLD.inventory_id, OLD.execution_id))::int;
  END IF;
  RETURN NEW;
END $$;

CREATE TRIGGER derive_case BEFORE INSERT OR UPDATE ON erasure_case FOR EACH ROW EXECUTE FUNCTION guard.derive_case();

CREATE FUNCTION guard.protect_completion() RETURNS trigger
LANGUAGE plpgsql AS $$
BEGIN
  IF OLD.closed_at IS NOT NULL THEN
    PERFORM guard.require(to_jsonb(NEW) - 'wake_requested_at' = to_jsonb(OLD) - 'wake_requested_at', 'case_closed');
  ELSIF NEW.stage = 'completed' THEN
    PERFORM guard.require(EXISTS (
      SELECT FROM review r JOIN proposal p ON p.id = r.proposal_id
      WHERE p.id = NEW.proposal_id AND p.case_id = NEW.id AND p.case_revision = OLD.revision
        AND r.decision = 'complete_handling' AND r.reviewer_id <> p.proposer_id), 'direct_write');
  END IF;
  RETURN NEW;
END $$;

CREATE TRIGGER protect_completion BEFORE INSERT OR UPDATE ON erasure_case
FOR EACH ROW EXECUTE FUNCTION guard.protect_completion();

-- Wakes the HTTP requests that wait for this row.
CREATE FUNCTION guard.announce() RETURNS trigger
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM pg_notify('quietus_changed', NEW.id::text);
  RETURN NULL;
END $$;

CREATE TRIGGER announce AFTER UPDATE ON erasure_case FOR EACH ROW
WHEN (OLD.revoked_at IS NULL AND (NEW.revoked_at IS NOT NULL OR NEW.status IN ('blocked', 'cancelled')))
EXECUTE FUNCTION guard.announce();

CREATE TRIGGER announce AFTER UPDATE OF outcome ON review_attempt FOR EACH ROW EXECUTE FUNCTION guard.announce();
