-- A suspension as the API shows it. An id may be shut out before its first use, but more often it was mistyped.
CREATE OR REPLACE FUNCTION trips.suspension_json(suspension trips.suspensions) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT jsonb_build_object(
        'person_id', suspension.person_id, 'reason', suspension.reason, 'suspended_by', suspension.suspended_by,
        'suspended_at', flagfall.rfc3339(suspension.suspended_at), 'seen', suspension.was_seen)
        || CASE WHEN NOT suspension.was_seen THEN jsonb_build_object(
               'notice', 'Nobody of that id has been seen outside the market: it has no trip, no driver''s report and no '
                         'operator''s change. Purchases, bids and listings are not looked at. The suspension holds all the same, so check the spelling.') ELSE '{}' END
$$;
