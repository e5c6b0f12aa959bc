-- Every refusal is SQLSTATE QU001, with its stable code as the message. A null condition refuses too.
CREATE FUNCTION guard.require(p_condition boolean, p_code text, p_facts jsonb DEFAULT '{}') RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  IF p_condition IS NOT TRUE THEN
    RAISE EXCEPTION USING ERRCODE = 'QU001', MESSAGE = p_code, DETAIL = p_facts::text;
  END IF;
END $$;

CREATE FUNCTION guard.is_text(p_text text, p_max_length int) RETURNS boolean
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
  RETURN coalesce(p_text ~ '\S' AND length(p_text) <= p_max_length, false);
END $$;

CREATE FUNCTION guard.require_reason(p_reason text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM guard.require(guard.is_text(p_reason, 2000), 'reason_required');
END $$;
