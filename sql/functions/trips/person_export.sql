-- A page of one part of a person's data, with nothing that the API hides from them. `accepted` asks for the
-- body to be sent on to geo-svc.
CREATE OR REPLACE FUNCTION trips.person_export(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    person text := command ->> 'person_id';
    below  uuid := flagfall.page_end(command);
    most   integer := (command -> 'limit')::integer + 1;
    items  jsonb[];
BEGIN
    CASE command ->> 'part'
    WHEN 'profile' THEN
        items := ARRAY[jsonb_build_object(
            'id', person, 'driver', (SELECT trips.driver_json(driver) FROM trips.drivers AS driver WHERE id = person),
            'suspension', (SELECT trips.suspension_json(held) - 'suspended_by' FROM trips.suspensions AS held
                           WHERE person_id = person)) || trips.reputation('rider_rating', person, 'rider')];
    WHEN 'trips' THEN
        items := ARRAY(SELECT trips.trip_exported(trip, person) FROM trips.trips AS trip
                       WHERE id = ANY (trips.trips_of(person, below, most)) ORDER BY id DESC);
    WHEN 'offers' THEN
        items := ARRAY(SELECT jsonb_build_object('id', id, 'trip_id', trip_id, 'status', status, 'bid', bid,
                                                 'pickup_distance_m', distance_m, 'created_at', flagfall.rfc3339(created_at))
                       FROM trips.offers WHERE driver_id = person AND id < below ORDER BY id DESC LIMIT most);
    WHEN 'alarms' THEN
        items := ARRAY(SELECT trips.alarm_json(alarm) - '{closed_by, resolution}'::text[] FROM trips.alarms AS alarm
                       WHERE person_id = person AND id < below ORDER BY id DESC LIMIT most);
    ELSE
        RETURN flagfall.answer('accepted', command - 'caller');
    END CASE;
    RETURN flagfall.page(command, 'items', items, 'id');
END
$$;
