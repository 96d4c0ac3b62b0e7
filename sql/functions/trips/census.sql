-- What is under way or waiting, in all and by city. It reads no finished trip and no closed offer.
-- An order is not waiting until its food is ready.
CREATE OR REPLACE FUNCTION trips.census(jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN flagfall.answer('ok', (
        WITH cities AS (
            SELECT city, count(waiting_since) AS waiting, count(DISTINCT driver_id) AS driven,
                   min(waiting_since) AS waiting_since
            FROM trips.trips, LATERAL (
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
