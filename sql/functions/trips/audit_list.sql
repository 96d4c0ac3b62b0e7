-- A page of what operators have asked for, newest first.
CREATE OR REPLACE FUNCTION trips.audit_list(command jsonb)
RETURNS flagfall.result LANGUAGE plpgsql STABLE SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    RETURN flagfall.page(command, 'entries', ARRAY(
        SELECT to_jsonb(entry) || jsonb_build_object('id', id::text, 'at', flagfall.rfc3339(at)) FROM trips.audit AS entry
        WHERE (NOT command ? 'after' OR id < (command ->> 'after')::bigint)
          AND (NOT command ? 'operator_id' OR operator_id = command ->> 'operator_id')
        ORDER BY id DESC LIMIT (command -> 'limit')::integer + 1), 'id');
END
$$;
