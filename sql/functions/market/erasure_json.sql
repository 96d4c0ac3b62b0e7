-- The reply to an erasure that is about to finish. An id that nobody has used was most likely mistyped.
CREATE OR REPLACE FUNCTION market.erasure_json(person text, was_seen_elsewhere boolean)
RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF was_seen_elsewhere OR market.person_is_known(person) THEN
        RETURN jsonb_strip_nulls(jsonb_build_object('done', true, 'takings', market.takings_json(person)));
    END IF;
    RETURN jsonb_build_object('done', true, 'seen', false, 'notice',
        'Nobody of that id was found: they have been erased already, or it is not their id. A telephone caller''s name or '
        'number is no id. Find their trips with GET /v1/trips?passenger=, and erase the rider_id of each.');
END
$$;
