-- How the times that were quoted compare with those that the rides then took.

-- Returns by what share of its real time a ride's quote was too long. It is negative if the quote was too short.
CREATE OR REPLACE FUNCTION trips.quote_miss(quoted_s integer, duration_s double precision)
RETURNS double precision LANGUAGE sql IMMUTABLE AS $$
    SELECT (quoted_s - duration_s) / greatest(duration_s, 1)
$$;

-- Sums up some quotes' misses. Medians are used, since one driver who forgot to end a trip would spoil a mean.
CREATE OR REPLACE FUNCTION trips.quote_misses_json(misses double precision[]) RETURNS jsonb LANGUAGE sql IMMUTABLE AS $$
    SELECT jsonb_build_object(
        'rides', count(*),
        'median_error', round((percentile_cont(0.5) WITHIN GROUP (ORDER BY abs(miss)))::numeric, 3),
        'median_bias', round((percentile_cont(0.5) WITHIN GROUP (ORDER BY miss))::numeric, 3))
    FROM unnest(misses) AS miss
$$;

-- Compares a city's quotes with its rides, in all and by the hour at which they started on the city's clock. It covers
-- the last week, or as much of it as the city's newest 10,000 ended trips reach.
CREATE OR REPLACE FUNCTION trips.quoted_times_get(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    place text := command ->> 'city';
    most  constant integer := 10000;
    since timestamptz := now() - interval '7 days';
BEGIN
    IF NOT command ? 'timezone' THEN
        RETURN flagfall.invalid_field('city', 'must name a city');
    END IF;
    since := greatest(since, (SELECT status_since FROM trips.trips
                              WHERE NOT trips.is_open(status) AND city = place AND status_since > since
                              ORDER BY status_since DESC OFFSET most LIMIT 1));
    RETURN flagfall.answer('ok', (
        WITH rides AS (
            SELECT extract(hour FROM started_at AT TIME ZONE (command ->> 'timezone'))::integer AS hour,
                   trips.quote_miss(quoted_s, duration_s) AS miss
            FROM trips.timed_rides(place, since, most))
        SELECT trips.quote_misses_json(array_agg(miss)) || jsonb_build_object(
            'city', place, 'since', flagfall.rfc3339(since), 'hours', ARRAY(
                SELECT trips.quote_misses_json(array_agg(miss)) || jsonb_build_object('hour', hour)
                FROM rides GROUP BY hour ORDER BY hour))
        FROM rides));
END
$$;

-- Compares the quotes of all cities with their rides, for the gauges. It covers the last hour, or the time in which
-- about the newest 500 trips were completed if that is shorter, so its cost does not grow with the traffic.
CREATE OR REPLACE FUNCTION trips.quoted_times_census(jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    most constant integer := 500;
BEGIN
    RETURN flagfall.answer('ok', trips.quote_misses_json(ARRAY(
        SELECT trips.quote_miss(quoted_s, duration_s)
        FROM (SELECT city, greatest(min(status_since) - interval '1 microsecond', now() - interval '1 hour') AS since
              FROM (SELECT city, status_since FROM trips.trips WHERE status = 'completed' ORDER BY id DESC LIMIT most) AS newest
              GROUP BY city) AS cities,
             trips.timed_rides(cities.city, cities.since, most))));
END
$$;
