-- Ratings that riders and drivers give each other, and each person's average.

-- Stores one side's rating of a completed trip. Sending the same rating again changes nothing.
CREATE OR REPLACE FUNCTION trips.rating_put(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    side   text := command #>> '{caller,role}';
    trip   trips.trips;
    rating trips.ratings;
    notes  jsonb;
BEGIN
    SELECT * INTO trip FROM trips.trips WHERE id = flagfall.as_id(command ->> 'trip_id') FOR SHARE;
    IF NOT trips.trip_is_visible_to(trip, command -> 'caller') THEN
        RETURN flagfall.answer('not_found');
    ELSIF trip.status <> 'completed' THEN
        RETURN flagfall.refuse('wrong_status', 'Only a completed trip can be rated.');
    ELSIF trip.ride ? 'erased' THEN
        RETURN flagfall.refuse('wrong_status', 'The trip''s details have been erased.');
    END IF;
    INSERT INTO trips.ratings VALUES (trip.id, side, (command -> 'stars')::integer, command ->> 'comment')
    ON CONFLICT DO NOTHING RETURNING * INTO rating;
    IF NOT FOUND THEN
        SELECT * INTO rating FROM trips.ratings WHERE trip_id = trip.id AND given_by = side
           AND stars = (command -> 'stars')::integer AND comment IS NOT DISTINCT FROM command ->> 'comment';
        RETURN CASE WHEN FOUND THEN flagfall.answer('created', trips.rating_json(rating))
                    ELSE flagfall.answer('already_rated') END;
    END IF;
    IF rating.stars <= 2 THEN
        notes := trips.pair_separate(trip.rider_id, trip.driver_id, side);
    END IF;
    INSERT INTO trips.reputations AS old
    VALUES (CASE side WHEN 'rider' THEN trip.driver_id ELSE trip.rider_id END,
            CASE side WHEN 'rider' THEN 'driver' ELSE 'rider' END, 1, rating.stars)
    ON CONFLICT (person_id, role) DO UPDATE SET count = old.count + 1, stars = old.stars + excluded.stars,
        shown_stars = CASE WHEN old.count % 5 = 4 THEN old.stars + excluded.stars ELSE old.shown_stars END;
    RETURN flagfall.answer('created', trips.rating_json(rating), notes);
END
$$;

-- Returns a trip's ratings: both for an operator, and otherwise the caller's own.
CREATE OR REPLACE FUNCTION trips.rating_list(command jsonb) RETURNS flagfall.result LANGUAGE sql STABLE AS $$
    SELECT coalesce((
        SELECT flagfall.answer('ok', jsonb_build_object('ratings', ARRAY(
            SELECT trips.rating_json(rating) FROM trips.ratings AS rating
            WHERE trip_id = trip.id AND command #>> '{caller,role}' IN (given_by, 'operator') ORDER BY given_by)))
        FROM trips.trips AS trip
        WHERE id = flagfall.as_id(command ->> 'trip_id') AND trips.trip_is_visible_to(trip, command -> 'caller')
    ), flagfall.answer('not_found'))
$$;

-- Returns a rating as its author and operators are shown it.
CREATE OR REPLACE FUNCTION trips.rating_json(rating trips.ratings) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT to_jsonb(rating) || jsonb_build_object('created_at', flagfall.rfc3339(rating.created_at))
$$;

-- Returns a person's averages, as a rider and as a driver.
CREATE OR REPLACE FUNCTION trips.reputation_get(command jsonb) RETURNS flagfall.result LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN person IS NULL THEN flagfall.answer('not_found') ELSE flagfall.answer(
        'ok', trips.reputation('rider', person, 'rider', exact) || trips.reputation('driver', person, 'driver', exact)) END
    FROM flagfall.person_named(command, 'person_id') AS person,
         LATERAL (SELECT command #>> '{caller,role}' = 'operator' AS exact) AS viewer
$$;

-- Returns {name: {average, count}}, or {} for a person who has no average. Unless it is `exact`, it moves only with
-- every fifth rating, since an average that moved with each would give each away.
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
