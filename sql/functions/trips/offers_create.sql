-- Makes a round's offers: {proposals: [{trip_id, drivers: [{id, distance_m}]}]}.
-- It waits for no trip or driver, and so cannot deadlock. What it skips is left to the next round.
CREATE OR REPLACE FUNCTION trips.offers_create(round jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    proposal  jsonb;
    candidate jsonb;
    trip      trips.trips;
    excluded  text[];
    made      integer := 0;
BEGIN
    INSERT INTO trips.drivers (id)
    SELECT DISTINCT id #>> '{}' FROM jsonb_path_query(round, '$.proposals[*].drivers[*].id') AS id
    ORDER BY 1 ON CONFLICT DO NOTHING;

    FOR proposal IN SELECT jsonb_array_elements(round -> 'proposals') LOOP
        SELECT * INTO trip FROM trips.trips WHERE id = flagfall.as_id(proposal ->> 'trip_id')
        FOR NO KEY UPDATE SKIP LOCKED;
        CONTINUE WHEN NOT FOUND OR trip.status <> 'searching' OR trip.deadline_at <= now()
            OR trips.offers_pending(trip.id, NULL) <> '{}';

        excluded := trips.trip_excluded(trip.id);
        FOR candidate IN SELECT jsonb_array_elements(proposal -> 'drivers') LOOP
            CONTINUE WHEN candidate ->> 'id' = ANY (excluded);
            CONTINUE WHEN NOT trips.offer_create(trip, candidate);
            made := made + 1;
            EXIT WHEN trip.dispatch ->> 'mode' = 'direct';
        END LOOP;
    END LOOP;
    RETURN flagfall.answer('ok', jsonb_build_object('made', made), '{}');
END
$$;
