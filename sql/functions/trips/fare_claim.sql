-- The span of a trip whose fare awaits its trail. The trip is put off a little, so other copies leave it.
CREATE OR REPLACE FUNCTION trips.fare_claim(jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    trip trips.trips;
BEGIN
    PERFORM flagfall.commit_lazily();
    UPDATE trips.trips SET deadline_at = now() + interval '1 s'
    WHERE id = (SELECT id FROM trips.trips WHERE deadline_at <= now() AND ride ? 'fare_pending'
                ORDER BY deadline_at LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED)
    RETURNING * INTO trip;
    IF NOT FOUND THEN
        RETURN flagfall.answer('not_found');
    END IF;
    RETURN flagfall.answer('ok', trips.trail_span(trip), jsonb_build_object('trip_id', trip.id));
END
$$;
