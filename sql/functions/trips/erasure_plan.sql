-- The next trips to erase, and the spans of their trails, which must go first: afterwards nothing says whose
-- they were. Once there are none, this erases the rest, and notes whether the person was ever `seen`. If it `waits_for`
-- them, and money is owed by the person or to them, the outcome is `accepted`, with some `debts` for market-svc to settle.
CREATE OR REPLACE FUNCTION trips.erasure_plan(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    person   text := command ->> 'person_id';
    obstacle text;
    debts    jsonb[];
    batch    uuid[];
    is_last  boolean;
    was_seen boolean;
BEGIN
    PERFORM trips.driver_lock(person, false);
    obstacle := coalesce(trips.erasure_obstacle(person), (
        SELECT 'The person has paid for a voucher that is unused. Refund it, or write it off.'
        FROM jsonb_array_elements_text(command #> '{waits_for,vouchers}') AS paid (code)
        WHERE NOT EXISTS (SELECT FROM trips.trips WHERE voucher = paid.code AND status NOT IN ('canceled', 'expired')) LIMIT 1));
    IF obstacle IS NOT NULL THEN
        RETURN flagfall.refuse('person_busy', obstacle);
    END IF;
    debts := ARRAY(SELECT trips.due_json(trip) FROM trips.trips AS trip
                   WHERE command #> '{waits_for,debts}' IS DISTINCT FROM 'false'
                     AND person IN (rider_id, driver_id) AND trips.amount_due(trip) > 0
                     AND NOT EXISTS (SELECT FROM trips.settlements WHERE trip_id = trip.id) ORDER BY id LIMIT 50);
    IF debts <> '{}' THEN
        RETURN flagfall.answer('accepted', jsonb_build_object('debts', debts));
    END IF;
    batch := trips.trips_of(person, flagfall.page_end('{}'), 25);
    is_last := batch = '{}' AND NOT EXISTS (SELECT FROM trips.offers WHERE driver_id = person);
    IF is_last THEN
        was_seen := command @> '{"has_reported": true}' OR trips.person_is_known(person)
                 OR trips.person_is_known(command ->> 'pseudonym');
        PERFORM trips.person_erase(person, command ->> 'pseudonym');
    END IF;
    RETURN flagfall.answer('ok', jsonb_build_object('person_id', person, 'spans', ARRAY(
        SELECT jsonb_build_object('driver_id', driver_id, 'since', at, 'till', (
            SELECT min(at) FROM trips.events
            WHERE trip_id = taken.trip_id AND version > taken.version AND NOT trips.has_driver(status)))
        FROM trips.events AS taken WHERE trip_id = ANY (batch) AND status = 'accepted' AND driver_id <> person)),
        CASE WHEN is_last THEN jsonb_build_object('more', false, 'seen', was_seen)
             ELSE command || jsonb_build_object('trips', batch) END);
END
$$;
