-- A rating as its author and operators are shown it.
CREATE OR REPLACE FUNCTION trips.rating_json(rating trips.ratings) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT to_jsonb(rating) || jsonb_build_object('created_at', flagfall.rfc3339(rating.created_at))
$$;
