-- A driver's itinerary: the ordered list of stops in trips.drivers, the room that it needs, and the times that shared
-- trips are promised. dispatch-svc plans within these rules, and test_guards.py holds its C to them.

-- Returns {product, stops} for a driver who has stops, as dispatch-svc plans with them, with times in seconds from now.
CREATE OR REPLACE FUNCTION trips.itinerary_json(driver trips.drivers) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT jsonb_build_object('product', min((trip).product), 'stops', jsonb_agg(jsonb_build_object(
            'trip_id', (trip).id, 'place', stop, 'load', load, 'load_max', trips.load_max(trip, driver),
            'ready_s', CASE WHEN load > 0 THEN extract(epoch FROM (trip).ready_at - now()) END,
            'due_s', extract(epoch FROM CASE WHEN load > 0 THEN (trip).pickup_by ELSE (trip).dropoff_by END - now()),
            'ride_s', extract(epoch FROM trips.pool_ride_limit(trip))::integer) ORDER BY place))
        FROM trips.stops_with_load(driver.stops));
END
$$;

-- Returns each stop of a list with its trip and its load: the seats or orders that get on there, negative at a
-- drop-off.
CREATE OR REPLACE FUNCTION trips.stops_with_load(stops jsonb)
RETURNS TABLE (place bigint, stop jsonb, trip trips.trips, load integer) LANGUAGE sql STABLE AS $$
    SELECT place, stop, trip,
           ((trip).ride #> '{needs,seats}')::integer * CASE stop ->> 'kind' WHEN 'pickup' THEN 1 ELSE -1 END
    FROM jsonb_array_elements(stops) WITH ORDINALITY AS listed (stop, place),
    LATERAL (SELECT (SELECT stored FROM trips.trips AS stored WHERE id = (stop ->> 'trip_id')::uuid) AS trip
             OFFSET 0) AS found
$$;

-- Returns the most that may be aboard while a trip is: the vehicle's seats or, for a delivery, its own `orders_max`.
-- Orders in one bag can differ in that, if their city's setting has changed.
CREATE OR REPLACE FUNCTION trips.load_max(trip trips.trips, driver trips.drivers) RETURNS integer LANGUAGE sql IMMUTABLE AS $$
    SELECT coalesce(trip.ride #> '{delivery,orders_max}', trips.vehicle_of(driver) -> 'seats')::integer
$$;

-- Says whether a list of stops is one ride, or the end of one ride and then the whole of the next, or else shared trips
-- of one product, and whether each of them is always carried within its trips.load_max().
CREATE OR REPLACE FUNCTION trips.stops_fit(stops jsonb, driver trips.drivers) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        WITH legs AS (
            -- Each leg ends at a stop, and `aboard` is the load on the way there.
            SELECT place, load, (trip).id, (trip).product, trips.load_max(trip, driver) AS most,
                   -sum(load) OVER (ORDER BY place DESC) AS aboard
            FROM trips.stops_with_load(stops)
        ), carried AS (
            SELECT product, most, coalesce(min(place) FILTER (WHERE load > 0), 0) AS pickup, max(place) AS dropoff
            FROM legs GROUP BY id, product, most)
        SELECT coalesce(
            count(DISTINCT product) = 1
            AND (min(product) <> 'ride' OR count(*) = 1 OR array_agg(ARRAY[pickup, dropoff] ORDER BY pickup) = '{{0,1},{2,3}}')
            AND bool_and(most >= (SELECT max(aboard) FROM legs WHERE place > pickup AND place <= dropoff)), false)
        FROM carried);
END
$$;

-- Returns a list of stops with a trip's pickup and drop-off put in, at these places of the new list.
CREATE OR REPLACE FUNCTION trips.stops_with(stops jsonb, trip trips.trips, pickup_index integer, dropoff_index integer)
RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT jsonb_insert(
        jsonb_insert(stops, ARRAY[pickup_index::text],
                     (trip.ride -> 'pickup') || jsonb_build_object('trip_id', trip.id, 'kind', 'pickup')),
        ARRAY[dropoff_index::text],
        (trip.ride -> 'dropoff') || jsonb_build_object('trip_id', trip.id, 'kind', 'dropoff'))
$$;

-- Returns a list of stops without those of one trip. If the trip is `aboard`, its drop-off stays.
CREATE OR REPLACE FUNCTION trips.stops_without(stops jsonb, trip uuid, aboard boolean)
RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT jsonb_path_query_array(stops, '$[*] ? (@.trip_id != $trip || ($aboard == true && @.kind == "dropoff"))',
                                  jsonb_build_object('trip', trip, 'aboard', aboard))
$$;

-- Updates a driver's list of stops when they take a trip, start it or are done with it. Being done with it
-- also restarts their wait for work, unless somebody else took it away before the pickup.
CREATE OR REPLACE FUNCTION trips.stops_update(driver text, trip trips.trips, rule trips.rules, offer trips.offers)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF trip.status = 'accepted' THEN
        UPDATE trips.drivers SET stops_version = stops_version + 1,
                                 stops = coalesce(offer.stops, trips.stops_with('[]', trip, 0, 1))
        WHERE id = driver;
    ELSE
        UPDATE trips.drivers SET stops_version = stops_version + 1,
                                 stops = trips.stops_without(stops, trip.id, trip.status = 'in_progress'),
                                 idle_since = CASE WHEN rule.from_status = 'in_progress' OR rule.action = 'no_show'
                                                     OR (rule.action = 'cancel' AND rule.actor = 'driver')
                                                   THEN now() ELSE idle_since END
        WHERE id = driver;
    END IF;
END
$$;

-- Returns a shared trip with the times that it is promised once it has taken a status. A promise follows the trip's
-- terms, unless even the empty car that took the trip cannot keep them.
CREATE OR REPLACE FUNCTION trips.trip_with_promises(trip trips.trips, status text, offer trips.offers, command jsonb)
RETURNS trips.trips LANGUAGE plpgsql STABLE AS $$
DECLARE
    arrival  timestamptz := now() + coalesce(flagfall.seconds(offer.match -> 'pickup_eta_s'), '0');
    boarding interval := flagfall.seconds(trip.dispatch -> 'boarding_s');
    direct   interval := flagfall.seconds(trip.ride -> 'duration_s');
BEGIN
    IF status = 'scheduled' THEN
        trip.ready_at := greatest(now(), (command ->> 'ready_at')::timestamptz);
    ELSIF status = 'searching' THEN
        trip.pickup_by := NULL;
        trip.dropoff_by := NULL;
    ELSIF status = 'accepted' AND trip.product = 'delivery' THEN
        trip.dropoff_by := greatest(trip.ready_at + flagfall.seconds(trip.ride #> '{delivery,freshness_s}'),
                                    CASE WHEN offer.stops IS NULL THEN arrival + boarding + direct END);
    ELSIF status = 'accepted' THEN
        trip.pickup_by := greatest(trip.status_since + flagfall.seconds(trip.ride #> '{pool,wait_s}'),
                                   CASE WHEN offer.stops IS NULL THEN arrival END);
    ELSIF status = 'in_progress' AND trip.product = 'pool' THEN
        trip.dropoff_by := now() + trips.pool_ride_limit(trip);
    END IF;
    RETURN trip;
END
$$;

-- Returns the longest that a pooled rider may be in the car, or NULL for any other trip.
CREATE OR REPLACE FUNCTION trips.pool_ride_limit(trip trips.trips) RETURNS interval LANGUAGE sql IMMUTABLE AS $$
    SELECT flagfall.seconds(trip.ride -> 'duration_s') + flagfall.seconds(trip.ride #> '{pool,detour_s}')
$$;
