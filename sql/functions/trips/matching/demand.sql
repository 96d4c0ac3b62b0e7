-- Recent and usual demand, from which dispatch-svc works out surge and where idle cars should wait.

-- Returns a city's newest pickups within a window, and where its loaded cars will end up, with up to `limit` of each.
-- If `advice` is true, it adds the usual demand by the clock of `timezone`, or else of UTC. It deletes the city's
-- older pickups. A car with a next trip is left out, as it is not about to be free.
CREATE OR REPLACE FUNCTION trips.demand_read(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    named text := command ->> 'city';
    most  integer := command -> 'limit';
    usual jsonb := '{"usual": []}';
BEGIN
    BEGIN
        IF command -> 'advice' THEN
            usual := trips.usual_demand(named, coalesce(command ->> 'timezone', 'UTC'), flagfall.seconds(command -> 'window_s'), most);
        END IF;
    EXCEPTION WHEN invalid_parameter_value THEN
        -- A city's zone may be newer than PostgreSQL's list. Weeks in UTC differ only across a change of the clocks.
        usual := trips.usual_demand(named, 'UTC', flagfall.seconds(command -> 'window_s'), most);
    END;
    PERFORM flagfall.commit_lazily();
    DELETE FROM trips.recent_pickups WHERE city = named AND at < now() - flagfall.seconds(command -> 'window_s');
    RETURN flagfall.answer('ok', usual || jsonb_build_object(
        'pickups', ARRAY(
            SELECT jsonb_build_object('place', jsonb_build_object('lat', lat, 'lon', lon), 'age_s', flagfall.age_s(at))
            FROM trips.recent_pickups WHERE city = named ORDER BY at DESC LIMIT most),
        'arrivals', ARRAY(
            SELECT jsonb_build_object('place', (stops -> -1) - '{trip_id, kind}'::text[],
                                      'in_s', extract(epoch FROM ends_at - now()))
            FROM (SELECT driver_id, max(status_since + flagfall.seconds(ride -> 'duration_s')) AS ends_at
                  FROM trips.trips AS trip WHERE city = named AND status = 'in_progress' AND NOT EXISTS (
                      SELECT FROM trips.trips WHERE driver_id = trip.driver_id AND trips.has_driver(status)
                                                AND follows_id = trip.id OFFSET 0)
                  GROUP BY driver_id ORDER BY ends_at LIMIT most) AS loaded
            JOIN trips.drivers ON id = driver_id)));
END
$$;

-- Returns {usual, usual_weeks}: an even sample of the pickups that a city had in the coming window in each of the last
-- four weeks, and on how many of those days it had any trip. As in recent demand, a rider counts once.
CREATE OR REPLACE FUNCTION trips.usual_demand(named text, zone text, span interval, most integer)
RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN jsonb_build_object(
        'usual', ARRAY(
            SELECT jsonb_build_object('place', pickup)
            FROM (SELECT pickup, row_number() OVER (ORDER BY id) AS number, count(*) OVER () AS total
                  FROM trips.past_weeks(now(), zone), trips.pickups_between(named, at, at + span)) AS pickups
            WHERE number * most / total > (number - 1) * most / total),
        'usual_weeks', (
            SELECT count(*) FROM trips.past_weeks(now(), zone), LATERAL (
                SELECT FROM trips.trips
                WHERE city = named AND id >= flagfall.least_id(day_start) AND id < flagfall.least_id(day_end)
                ORDER BY city, id LIMIT 1) AS first));
END
$$;

-- Returns the same time of the week on a zone's clock in each of the four weeks before a moment, with the bounds of
-- its day.
CREATE OR REPLACE FUNCTION trips.past_weeks(moment timestamptz, zone text)
RETURNS TABLE (at timestamptz, day_start timestamptz, day_end timestamptz) LANGUAGE sql STABLE AS $$
    SELECT clock AT TIME ZONE zone, date_trunc('day', clock) AT TIME ZONE zone,
           (date_trunc('day', clock) + interval '1 day') AT TIME ZONE zone
    FROM generate_series(1, 4) AS week, LATERAL (SELECT (moment AT TIME ZONE zone) - week * interval '7 days') AS past (clock)
$$;

-- Returns each rider's first pickup among the trips that were asked for in a city between two times, and wanted at once.
CREATE OR REPLACE FUNCTION trips.pickups_between(named text, since timestamptz, until timestamptz)
RETURNS TABLE (id uuid, pickup jsonb) LANGUAGE sql STABLE AS $$
    SELECT DISTINCT ON (rider_id) id, pickup
    FROM (SELECT rider_id, id, ride -> 'pickup' AS pickup FROM trips.trips
          WHERE city = named AND id >= flagfall.least_id(since) AND id < flagfall.least_id(until)
            AND NOT ride ?| '{erased, pickup_at}'
          OFFSET 0) AS asked -- The OFFSET keeps the planner from reading every trip in the order of its rider.
    ORDER BY rider_id, id
$$;
