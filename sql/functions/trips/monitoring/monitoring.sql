-- What operators watch: the figures behind the gauges, a city's recent activity, and the audit trail.

-- Counts what is under way or waiting, in all and by city. It reads no finished trip and no closed offer, so its cost
-- does not grow with history. An order does not count as waiting until its food is ready. A driver with a next
-- trip counts once, in the city of the ride in progress.
CREATE OR REPLACE FUNCTION trips.census(jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN flagfall.answer('ok', (
        WITH cities AS (
            SELECT city, count(waiting_since) AS waiting, min(waiting_since) AS waiting_since,
                   count(DISTINCT driver_id) FILTER (WHERE NOT trips.trip_is_behind(trip)) AS driven
            FROM trips.trips AS trip, LATERAL (
                SELECT CASE WHEN status = 'searching' AND (ready_at > now()) IS NOT TRUE
                            THEN greatest(status_since, ready_at) END) AS wait (waiting_since)
            WHERE trips.is_under_way(status) GROUP BY city)
        SELECT jsonb_build_object(
            'trips_waiting', coalesce(sum(waiting), 0),
            'drivers_on_trips', coalesce(sum(driven), 0),
            'longest_wait_s', flagfall.age_s(min(waiting_since)),
            'offers_pending', (SELECT count(*) FROM trips.offers WHERE status = 'pending'),
            'alarms_open', (SELECT count(*) FROM trips.alarms WHERE closed_at IS NULL),
            'outbox_backlog', (SELECT count(*) FROM (SELECT FROM trips.outbox LIMIT 100000) AS backlog),
            'outbox_lag_s', flagfall.age_s(least(
                (SELECT created_at FROM trips.outbox WHERE NOT can_wait ORDER BY can_wait, id LIMIT 1),
                (SELECT created_at FROM trips.outbox WHERE can_wait ORDER BY can_wait, id LIMIT 1))),
            'event_lag_s', flagfall.age_s((SELECT min(trips.sink_waiting_since(id)) FROM trips.sinks)),
            'events_lost', (SELECT coalesce(sum(count), 0) FROM trips.losses WHERE kind = 'events'),
            'events_lost_at', (SELECT extract(epoch FROM max(last_at)) FROM trips.losses WHERE kind = 'events'),
            'fixes_lost', (SELECT coalesce(sum(count), 0) FROM trips.losses WHERE kind = 'fixes'),
            'fixes_lost_at', (SELECT extract(epoch FROM max(last_at)) FROM trips.losses WHERE kind = 'fixes'),
            'lacks_standby', current_setting('synchronous_standby_names') <> ''
                AND current_setting('synchronous_commit') NOT IN ('off', 'local')
                AND NOT EXISTS (SELECT FROM pg_stat_replication),
            'cities', coalesce(jsonb_object_agg(
                city, jsonb_build_object('trips_waiting', waiting, 'drivers_on_trips', driven)), '{}'))
        FROM cities));
END
$$;

-- Counts a city's trips by the minute of their booking. It covers the last hour, or as much of it as the newest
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

-- Returns a page of what operators have asked for, newest first.
CREATE OR REPLACE FUNCTION trips.audit_list(command jsonb)
RETURNS flagfall.result LANGUAGE plpgsql STABLE SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    RETURN flagfall.page(command, 'entries', ARRAY(
        SELECT to_jsonb(entry) || jsonb_build_object('id', id::text, 'at', flagfall.rfc3339(at)) FROM trips.audit AS entry
        WHERE (NOT command ? 'after' OR id < (command ->> 'after')::bigint)
          AND (NOT command ? 'operator_id' OR operator_id = command ->> 'operator_id')
        ORDER BY id DESC LIMIT (command -> 'limit')::integer + 1), 'id');
END
$$;
