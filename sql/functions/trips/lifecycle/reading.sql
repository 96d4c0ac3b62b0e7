-- Reading trips: who may see one, what they are shown, and lists.

-- Says whether the caller may know that a trip exists.
CREATE OR REPLACE FUNCTION trips.trip_is_visible_to(trip trips.trips, caller jsonb)
RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT coalesce(CASE caller ->> 'role'
        WHEN 'rider' THEN trip.rider_id = caller ->> 'id'
        WHEN 'driver' THEN coalesce(trip.driver_id, trip.reserved_driver_id) = caller ->> 'id'
        WHEN 'merchant' THEN trip.merchant_id = caller ->> 'id'
        WHEN 'operator' THEN trip.id IS NOT NULL
        WHEN 'timer' THEN trip.id IS NOT NULL
    END, false)
$$;

-- Returns the trip that a command names, without locking it. It is NULL unless the caller may know that it exists.
CREATE OR REPLACE FUNCTION trips.trip_find(command jsonb) RETURNS trips.trips LANGUAGE plpgsql STABLE AS $$
DECLARE
    trip trips.trips;
BEGIN
    SELECT * INTO trip FROM trips.trips WHERE id = flagfall.as_id(command ->> 'trip_id');
    RETURN CASE WHEN trips.trip_is_visible_to(trip, command -> 'caller') THEN trip END;
END
$$;

-- Returns a trip as the API shows it to this caller.
CREATE OR REPLACE FUNCTION trips.trip_json(trip trips.trips, caller jsonb) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT trip.ride || jsonb_build_object(
        'id', trip.id, 'status', trip.status, 'version', trip.version, 'city', trip.city,
        'rider_id', trip.rider_id, 'driver_id', trip.driver_id, 'vehicle', trip.vehicle,
        'fare', trips.money_json(trip, trip.fare),
        'created_at', flagfall.rfc3339(trip.created_at), 'updated_at', flagfall.rfc3339(trip.status_since))
    || CASE WHEN trip.product = 'ride' AND trip.code IS NULL AND trip.discount IS NULL AND trip.cancellation_fee IS NULL
                 AND trip.reserved_driver_id IS NULL AND trip.pickup_expected_at IS NULL
            THEN '{}' ELSE trips.trip_optional_members(trip, caller) END
$$;

-- Returns the members that only some trips have. Drivers and merchants are not shown the code, which would then prove
-- nothing.
CREATE OR REPLACE FUNCTION trips.trip_optional_members(trip trips.trips, caller jsonb)
RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
DECLARE
    is_plain_ride boolean := trip.product = 'ride' AND trip.code IS NULL;
    eta           jsonb := trips.eta_json(trip);
BEGIN
    RETURN jsonb_strip_nulls(jsonb_build_object(
        'discount', trip.discount, 'cancellation_fee', trip.cancellation_fee,
        'ready_at', CASE WHEN NOT is_plain_ride THEN flagfall.rfc3339(trip.ready_at) END,
        'pickup_by', flagfall.rfc3339(trip.pickup_by), 'dropoff_by', flagfall.rfc3339(trip.dropoff_by),
        'reserved_driver_id', trip.reserved_driver_id, 'pickup_expected_at', eta -> 'pickup_expected_at',
        'finishing_another_ride', nullif(eta -> 'finishing_another_ride', 'false'),
        'code', CASE WHEN caller ->> 'role' IN ('rider', 'operator') THEN trip.code END))
        || CASE WHEN trip.reserved_driver_id IS NOT NULL AND trips.is_open(trip.status)
                THEN trips.reserved_vehicle_json(trip.reserved_driver_id) ELSE '{}' END;
END
$$;

-- Returns {reserved_vehicle}: the one that a booking's driver has now. They may change it for another that suits.
CREATE OR REPLACE FUNCTION trips.reserved_vehicle_json(driver text) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN jsonb_build_object('reserved_vehicle',
                              trips.vehicle_of((SELECT stored FROM trips.drivers AS stored WHERE id = driver)));
END
$$;

-- Returns a trip with its people's average ratings. Only reads use it, so that steps do not pay for the look-ups.
CREATE OR REPLACE FUNCTION trips.trip_json_rated(trip trips.trips, caller jsonb) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN trips.trip_json(trip, caller) || trips.reputation('driver_rating', trip.driver_id, 'driver')
        || CASE WHEN caller ->> 'role' = 'merchant' THEN '{}' ELSE trips.reputation('rider_rating', trip.rider_id, 'rider') END;
END
$$;

-- Returns one of the caller's trips.
CREATE OR REPLACE FUNCTION trips.trip_get(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    trip trips.trips;
BEGIN
    trip := trips.trip_find(command);
    IF trip.id IS NULL THEN
        RETURN flagfall.answer('not_found');
    END IF;
    RETURN flagfall.answer('ok', trips.trip_json_rated(trip, command -> 'caller'));
END
$$;

-- Returns the trip that the caller has under way. For a rider that is their ride, or else their newest order. For a
-- driver it is the trip of their next stop.
CREATE OR REPLACE FUNCTION trips.trip_current(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    person text := command #>> '{caller,id}';
    trip   trips.trips;
BEGIN
    IF command #>> '{caller,role}' = 'rider' THEN
        SELECT * INTO trip FROM trips.trips WHERE rider_id = person AND trips.is_open(status)
            AND (status <> 'scheduled' OR product = 'delivery')
        ORDER BY product = 'delivery', id DESC LIMIT 1;
    ELSIF command #>> '{caller,role}' = 'driver' THEN
        SELECT * INTO trip FROM trips.trips
        WHERE id = (SELECT (stops #>> '{0,trip_id}')::uuid FROM trips.drivers WHERE id = person);
    END IF;
    IF trip.id IS NULL THEN
        RETURN flagfall.refuse('not_found', 'The caller has no trip under way.');
    END IF;
    RETURN flagfall.answer('ok', trips.trip_json_rated(trip, command -> 'caller'));
END
$$;

-- Returns a page of the caller's trips, newest first. It is planned afresh at each call, so that it uses the index
-- for whichever filters are given.
CREATE OR REPLACE FUNCTION trips.trip_list(command jsonb)
RETURNS flagfall.result LANGUAGE plpgsql STABLE SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    wanted jsonb := command;
BEGIN
    IF command #>> '{caller,role}' <> 'operator' THEN
        wanted := command || jsonb_build_object((command #>> '{caller,role}') || '_id', command #> '{caller,id}');
    END IF;
    RETURN flagfall.page(command, 'trips', ARRAY(
        SELECT trips.trip_json(trip, command -> 'caller') FROM trips.trips AS trip
        WHERE (NOT wanted ? 'rider_id' OR rider_id = wanted ->> 'rider_id')
          AND (NOT wanted ? 'driver_id' OR driver_id = wanted ->> 'driver_id')
          AND (NOT wanted ? 'merchant_id' OR merchant_id = wanted ->> 'merchant_id')
          AND (NOT wanted ? 'passenger' OR (ride ? 'passenger' AND (
               lower(ride #>> '{passenger,name}') = lower(wanted ->> 'passenger')
               OR regexp_replace(ride #>> '{passenger,phone}', '\D', '', 'g')
                  = nullif(regexp_replace(wanted ->> 'passenger', '\D', '', 'g'), ''))))
          AND (NOT wanted ? 'product' OR product = wanted ->> 'product')
          AND (NOT wanted ? 'status' OR status = wanted ->> 'status')
          AND (NOT wanted ? 'city' OR city = wanted ->> 'city')
          AND (NOT (wanted -> 'stuck')::boolean OR (trips.is_under_way(status) AND trips.trip_is_stuck(trip)))
          AND (NOT wanted ? 'after' OR id < flagfall.as_id(wanted ->> 'after'))
        ORDER BY id DESC LIMIT (command -> 'limit')::integer + 1), 'id');
END
$$;

-- Says whether a trip has had its status for so long that somebody should look at it. A next trip's time counts from
-- when its driver became free, or from when they should have arrived if that is sooner.
CREATE OR REPLACE FUNCTION trips.trip_is_stuck(trip trips.trips) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT now() > greatest(trip.status_since, trip.ready_at, CASE WHEN trip.follows_id IS NOT NULL THEN
        least(trips.ride_ended_at(trip.follows_id), trips.arrival_promised(trip)) END) + CASE trip.status
        WHEN 'searching' THEN flagfall.seconds(trip.dispatch -> 'search_s') / 2
        WHEN 'accepted' THEN interval '30 minutes'
        WHEN 'arrived' THEN flagfall.seconds(trip.dispatch -> 'no_show_s') + interval '5 minutes'
        WHEN 'in_progress' THEN 2 * flagfall.seconds(trip.ride -> 'duration_s') + interval '20 minutes'
    END
$$;

-- Returns the calling merchant's open orders, oldest first. There are at most 500, and they lack their items, since
-- the merchant's stream sends the whole list at every change.
CREATE OR REPLACE FUNCTION trips.merchant_orders(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN flagfall.answer('ok', jsonb_build_object('trips', ARRAY(
        SELECT trips.trip_json(trip, command -> 'caller') #- '{order,items}' FROM trips.trips AS trip
        WHERE merchant_id = command #>> '{caller,id}' AND trips.is_open(status) ORDER BY id LIMIT 500)));
END
$$;

-- Returns a trip's history after a version. Only operators see who acted, the reasons that they gave and why a driver
-- was chosen, and a driver is not told of other drivers.
-- The notes are for the trip's stream.
CREATE OR REPLACE FUNCTION trips.trip_events(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    caller jsonb := command -> 'caller';
    trip   trips.trips;
BEGIN
    trip := trips.trip_find(command);
    IF trip.id IS NULL THEN
        RETURN flagfall.answer('not_found');
    END IF;
    RETURN flagfall.answer('ok', jsonb_build_object('events', ARRAY(
        SELECT jsonb_strip_nulls(jsonb_build_object(
            'version', version, 'status', status, 'at', flagfall.rfc3339(at), 'action', action, 'actor', actor,
            'driver_id', CASE WHEN caller ->> 'role' <> 'driver' OR driver_id = caller ->> 'id' THEN driver_id END,
            'match', CASE WHEN caller ->> 'role' = 'operator' THEN match END,
            'actor_id', CASE WHEN caller ->> 'role' = 'operator' THEN actor_id END,
            'reason', CASE WHEN caller ->> 'role' = 'operator' THEN reason END))
        FROM trips.events WHERE trip_id = trip.id AND version > coalesce((command -> 'after')::integer, 0)
        ORDER BY version)),
        jsonb_build_object('version', trip.version, 'over', NOT trips.is_open(trip.status),
                           'bids', CASE WHEN trip.status = 'searching' AND trip.ride ? 'bidding' THEN trips.bids_open(trip) END,
                           'eta', trips.eta_json(trip)) || trips.car_shown_json(trip, caller ->> 'role'));
END
$$;

-- Returns {car, car_since}: the driver whose positions a trip's follower may see, if any, and the time before which
-- those belong to another rider's journey. A merchant follows the car only until it has collected the order, because
-- it then goes to other people's doors.
CREATE OR REPLACE FUNCTION trips.car_shown_json(trip trips.trips, role text) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN NOT trips.has_driver(trip.status) OR (role = 'merchant' AND trip.status = 'in_progress') THEN '{}'
        WHEN role <> 'rider' THEN jsonb_build_object('car', trip.driver_id)
        WHEN trips.trip_is_behind(trip) THEN '{}'
        ELSE jsonb_build_object('car', trip.driver_id, 'car_since', flagfall.rfc3339(trips.ride_ended_at(trip.follows_id))) END
$$;

-- Returns {id: version} for the trips whose ids are the argument's keys. The notes are {id: eta} for those that have
-- one, since that changes without a new version.
CREATE OR REPLACE FUNCTION trips.trip_versions(ids jsonb) RETURNS flagfall.result LANGUAGE sql STABLE AS $$
    SELECT flagfall.answer('ok', jsonb_object_agg(id, version),
                           jsonb_object_agg(id, trips.eta_json(trip)) FILTER (WHERE pickup_expected_at IS NOT NULL))
    FROM trips.trips AS trip
    WHERE id = ANY (ARRAY(SELECT flagfall.as_id(key) FROM jsonb_object_keys(ids) AS key))
$$;
