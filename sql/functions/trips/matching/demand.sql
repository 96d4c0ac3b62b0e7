-- Recent demand, from which dispatch-svc works out surge and where idle cars should wait.

-- Returns a city's newest pickups within a window, and where its loaded cars will end up, with up to `limit` of each.
-- It deletes the city's older pickups.
CREATE OR REPLACE FUNCTION trips.demand_read(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    named text := command ->> 'city';
    most  integer := command -> 'limit';
BEGIN
    PERFORM flagfall.commit_lazily();
    DELETE FROM trips.recent_pickups WHERE city = named AND at < now() - flagfall.seconds(command -> 'window_s');
    RETURN flagfall.answer('ok', jsonb_build_object(
        'pickups', ARRAY(
            SELECT jsonb_build_object('place', jsonb_build_object('lat', lat, 'lon', lon), 'age_s', flagfall.age_s(at))
            FROM trips.recent_pickups WHERE city = named ORDER BY at DESC LIMIT most),
        'arrivals', ARRAY(
            SELECT jsonb_build_object('place', (stops -> -1) - '{trip_id, kind}'::text[],
                                      'in_s', extract(epoch FROM ends_at - now()))
            FROM (SELECT driver_id, max(status_since + flagfall.seconds(ride -> 'duration_s')) AS ends_at
                  FROM trips.trips WHERE city = named AND status = 'in_progress'
                  GROUP BY driver_id ORDER BY ends_at LIMIT most) AS loaded
            JOIN trips.drivers ON id = driver_id)));
END
$$;
