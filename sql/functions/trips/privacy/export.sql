-- Exporting what trip-svc keeps of one person.

-- Returns a page of one part of a person's data, with nothing that the API hides from them. For a part that geo-svc
-- keeps, the outcome is `accepted`, and the body is to be sent on there.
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
                           WHERE person_id = person),
            'matching', (SELECT trips.matching_exported(driver) FROM trips.drivers AS driver WHERE id = person),
            'separations', trips.separations_made_by(person)) || trips.reputation('rider_rating', person, 'rider')];
    WHEN 'trips' THEN
        items := ARRAY(SELECT trips.trip_exported(trip, person) FROM trips.trips AS trip
                       WHERE id = ANY (trips.person_trip_ids(person, below, most)) ORDER BY id DESC);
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

-- Returns what is kept of a driver for choosing their trips. An operator may be the one who exports it, so it says only
-- until when they have a home, and not where.
CREATE OR REPLACE FUNCTION trips.matching_exported(driver trips.drivers) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT jsonb_build_object(
        'idle_since', flagfall.rfc3339(driver.idle_since), 'home_until', flagfall.rfc3339(driver.home_until),
        'answers', (SELECT to_jsonb(answers) - 'driver_id' || jsonb_build_object('answered_at', flagfall.rfc3339(answered_at))
                    FROM trips.answer_records AS answers WHERE driver_id = driver.id),
        'reservations', ARRAY(
            SELECT jsonb_build_object('trip_id', trip_id, 'action', action, 'at', flagfall.rfc3339(at),
                                      'reason', CASE WHEN actor = 'driver' THEN reason END)
            FROM trips.events
            WHERE trip_id = ANY (ARRAY(SELECT trip_id FROM trips.events WHERE action = 'reserve' AND driver_id = driver.id))
              AND action IN ('reserve', 'unreserve') AND driver_id = driver.id ORDER BY at))
$$;

-- Returns a trip as one of its people sees it, with its charges, their own steps and the rating that they gave.
CREATE OR REPLACE FUNCTION trips.trip_exported(trip trips.trips, person text) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT trips.trip_json(trip, jsonb_build_object('id', person, 'role', side)) || jsonb_build_object(
        'lines', CASE WHEN trips.is_final(trip)
            THEN ARRAY(SELECT ROW(kind, name, amount)::trips.fare_line FROM trips.receipt_lines
                       WHERE trip_id = trip.id ORDER BY number)
            ELSE ARRAY(SELECT line FROM unnest(trips.trip_charges(trip)) AS line WHERE amount <> 0) END,
        'steps', ARRAY(SELECT jsonb_build_object('action', action, 'at', flagfall.rfc3339(at), 'reason', reason)
                       FROM trips.events WHERE trip_id = trip.id AND actor_id = person ORDER BY version),
        'rating', (SELECT trips.rating_json(rating) FROM trips.ratings AS rating WHERE trip_id = trip.id AND given_by = side))
    FROM (SELECT CASE person WHEN trip.rider_id THEN 'rider' WHEN trip.driver_id THEN 'driver' ELSE 'merchant' END) AS part (side)
$$;

-- Returns the ids of the newest trips, below a given id, in which a person is the rider, the driver or the merchant.
CREATE OR REPLACE FUNCTION trips.person_trip_ids(person text, below uuid, most integer) RETURNS uuid[] LANGUAGE sql STABLE AS $$
    SELECT ARRAY(
        (SELECT id FROM trips.trips WHERE rider_id = person AND id < below ORDER BY id DESC LIMIT most)
        UNION (SELECT id FROM trips.trips WHERE driver_id = person AND id < below ORDER BY id DESC LIMIT most)
        UNION (SELECT id FROM trips.trips WHERE merchant_id = person AND id < below ORDER BY id DESC LIMIT most)
        ORDER BY id DESC LIMIT most)
$$;

-- Says whether trip-svc has any record of somebody with this id, in any role.
CREATE OR REPLACE FUNCTION trips.person_is_known(person text) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN trips.person_trip_ids(person, flagfall.page_end('{}'), 1) <> '{}'
        OR EXISTS (SELECT FROM trips.drivers WHERE id = person)
        OR EXISTS (SELECT FROM trips.audit WHERE operator_id = person)
        OR EXISTS (SELECT FROM trips.alarms WHERE person_id = person)
        OR EXISTS (SELECT FROM trips.vouchers WHERE rider_id = person);
END
$$;
