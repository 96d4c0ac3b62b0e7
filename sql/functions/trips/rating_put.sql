-- Takes one side's rating of a completed trip. The same again changes nothing.
CREATE OR REPLACE FUNCTION trips.rating_put(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    side   text := command #>> '{caller,role}';
    trip   trips.trips;
    rating trips.ratings;
BEGIN
    SELECT * INTO trip FROM trips.trips WHERE id = flagfall.as_id(command ->> 'trip_id') FOR SHARE;
    IF NOT trips.trip_is_for(trip, command -> 'caller') THEN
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
    INSERT INTO trips.reputations AS old
    VALUES (CASE side WHEN 'rider' THEN trip.driver_id ELSE trip.rider_id END,
            CASE side WHEN 'rider' THEN 'driver' ELSE 'rider' END, 1, rating.stars)
    ON CONFLICT (person_id, role) DO UPDATE SET count = old.count + 1, stars = old.stars + excluded.stars,
        shown_stars = CASE WHEN old.count % 5 = 4 THEN old.stars + excluded.stars ELSE old.shown_stars END;
    RETURN flagfall.answer('created', trips.rating_json(rating));
END
$$;
