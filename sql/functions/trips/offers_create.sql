-- Makes a round's offers: {proposals: [{trip_id, drivers: [{id, distance_m, match, placing}]}]}.
-- A proposal with `pause_s` and no drivers is for a trip that is not yet due.
-- It waits for no trip or driver, and so cannot deadlock. What it skips is left to the next round.
CREATE OR REPLACE FUNCTION trips.offers_create(round jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    proposal  jsonb;
    candidate jsonb;
    trip      trips.trips;
    excluded  text[];
    is_first  boolean;
    drivers   integer;
    made      integer := 0;
    offered   jsonb[] := '{}';
BEGIN
    PERFORM trips.searches_pause(jsonb_path_query_array(round, '$.proposals[*] ? (exists (@.pause_s))'));
    INSERT INTO trips.drivers (id)
    SELECT DISTINCT id #>> '{}' FROM jsonb_path_query(round, '$.proposals[*].drivers[*].id') AS id
    ORDER BY 1 ON CONFLICT DO NOTHING;

    FOR proposal IN SELECT jsonb_path_query(round, '$.proposals[*] ? (exists (@.drivers))') LOOP
        SELECT * INTO trip FROM trips.trips WHERE id = flagfall.as_id(proposal ->> 'trip_id')
        FOR NO KEY UPDATE SKIP LOCKED;
        CONTINUE WHEN NOT FOUND OR trip.status <> 'searching' OR trip.deadline_at <= now()
            OR trips.offers_pending(trip.id, NULL) <> '{}';

        excluded := trips.trip_excluded(trip.id);
        is_first := trip.version = 1 AND NOT EXISTS (SELECT FROM trips.offers WHERE trip_id = trip.id);
        drivers := 0;
        FOR candidate IN SELECT jsonb_array_elements(proposal -> 'drivers') LOOP
            CONTINUE WHEN candidate ->> 'id' = ANY (excluded);
            CONTINUE WHEN NOT trips.offer_create(trip, candidate);
            drivers := drivers + 1;
            EXIT WHEN trip.dispatch ->> 'mode' = 'direct';
        END LOOP;
        CONTINUE WHEN drivers = 0;
        made := made + drivers;
        offered := offered || jsonb_build_object('trip_id', trip.id, 'drivers', drivers,
            'waited_s', CASE WHEN is_first THEN flagfall.age_s(trip.created_at)::text END);
    END LOOP;
    RETURN flagfall.answer('ok', jsonb_build_object('made', made), jsonb_build_object('offered', offered));
END
$$;
