-- The next trips to erase, and the spans of their trails, which must go first: afterwards nothing says whose
-- they were. Once there are none, this erases the rest. While money is owed by the person or to them,
-- the outcome is `accepted`, with some of those `debts` for market-svc to settle.
CREATE OR REPLACE FUNCTION trips.erasure_plan(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    person   text := command ->> 'person_id';
    obstacle text;
    debts    jsonb[];
    batch    uuid[];
    is_last  boolean;
BEGIN
    PERFORM trips.driver_lock(person, false);
    obstacle := trips.erasure_obstacle(person);
    IF obstacle IS NOT NULL THEN
        RETURN flagfall.refuse('person_busy', obstacle);
    END IF;
    debts := ARRAY(SELECT trips.due_json(trip) FROM trips.trips AS trip
                   WHERE person IN (rider_id, driver_id) AND trips.amount_due(trip) > 0
                     AND NOT EXISTS (SELECT FROM trips.settlements WHERE trip_id = trip.id) ORDER BY id LIMIT 50);
    IF debts <> '{}' THEN
        RETURN flagfall.answer('accepted', jsonb_build_object('debts', debts));
    END IF;
    batch := trips.trips_of(person, flagfall.page_end('{}'), 25);
    is_last := batch = '{}' AND NOT EXISTS (SELECT FROM trips.offers WHERE driver_id = person);
    IF is_last THEN
        PERFORM trips.person_erase(person, command ->> 'pseudonym');
    END IF;
    RETURN flagfall.answer('ok', jsonb_build_object('person_id', person, 'spans', ARRAY(
        SELECT jsonb_build_object('driver_id', driver_id, 'since', at, 'till', (
            SELECT min(at) FROM trips.events
            WHERE trip_id = taken.trip_id AND version > taken.version AND NOT trips.has_driver(status)))
        FROM trips.events AS taken WHERE trip_id = ANY (batch) AND status = 'accepted' AND driver_id <> person)),
        CASE WHEN NOT is_last THEN command || jsonb_build_object('trips', batch) END);
END
$$;
