-- {name: {average, count}}, or {} for a person who has none. Unless it is `exact` it moves with every fifth
-- rating, since an average that moved with each would give each away.
CREATE OR REPLACE FUNCTION trips.reputation(name text, person text, rated_as text, exact boolean = false)
RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN coalesce((
        SELECT jsonb_build_object(name, jsonb_build_object(
            'count', counted, 'average', round(CASE WHEN exact THEN stars ELSE shown_stars END::numeric / counted, 2)))
        FROM trips.reputations, LATERAL (SELECT CASE WHEN exact THEN count ELSE count / 5 * 5 END AS counted) AS shown
        WHERE person_id = person AND role = rated_as AND counted > 0), '{}');
END
$$;
