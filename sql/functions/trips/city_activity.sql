-- A city's trips by the minute of their booking, for the last hour or as much of it as the newest
-- 50,000 trips of all cities reach.
CREATE OR REPLACE FUNCTION trips.city_activity(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    since timestamptz := date_trunc('minute', now()) - interval '59 minutes';
    least_id uuid := flagfall.least_id(since);
BEGIN
    RETURN flagfall.answer('ok', jsonb_build_object('minutes', ARRAY(
        SELECT jsonb_build_object(
            'at', flagfall.rfc3339(minute), 'requested', count(*),
            'completed', count(*) FILTER (WHERE status = 'completed'),
            'canceled', count(*) FILTER (WHERE status = 'canceled'),
            'expired', count(*) FILTER (WHERE status = 'expired'), 'fares', sum(trips.amount_due(trip)))
        FROM (SELECT trip, status, city, date_trunc('minute', created_at) AS minute FROM trips.trips AS trip
              WHERE id >= least_id ORDER BY id DESC LIMIT 50000) AS newest
        WHERE city = command ->> 'city' GROUP BY minute ORDER BY minute)));
END
$$;
