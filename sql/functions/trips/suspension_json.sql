-- A suspension as the API shows it.
CREATE OR REPLACE FUNCTION trips.suspension_json(suspension trips.suspensions) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT jsonb_build_object(
        'person_id', suspension.person_id, 'reason', suspension.reason, 'suspended_by', suspension.suspended_by,
        'suspended_at', flagfall.rfc3339(suspension.suspended_at))
$$;
