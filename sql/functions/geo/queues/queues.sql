-- Keeps the queues of drivers at airports and ranks. Each change gives its queue a new version, by which the copies of
-- geo-svc follow along.

-- Applies `joins` and `leaves`, which are lists of {city, zone, driver_id, at}, and `turns`, which is {driver: when
-- their turn ended} and takes a driver out of every queue. A driver loses only a place that they held by the given
-- time, so a repeat does no harm. If a queue has no room for all who would join, the earliest get in.
CREATE OR REPLACE FUNCTION geo.queues_change(changes jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('geo.zones'));
    WITH newcomers AS (
        SELECT given.*, row_number() OVER (PARTITION BY given.city, zone ORDER BY at) AS turn
        FROM jsonb_to_recordset(changes -> 'joins') AS given (city text, zone text, driver_id text, at float8)
        JOIN geo.zones ON zones.city = given.city AND id = zone AND queue_version IS NOT NULL
        WHERE NOT EXISTS (SELECT FROM geo.queue_entries AS entry
                          WHERE (entry.city, entry.zone, entry.driver_id) = (given.city, given.zone, given.driver_id))
    ), rooms AS MATERIALIZED (
        SELECT city, zone, @ZONE_QUEUE_MAX@ - (
            SELECT count(*) FROM geo.queue_entries AS entry
            WHERE (entry.city, entry.zone) = (newcomers.city, newcomers.zone)) AS room
        FROM newcomers WHERE turn = 1
    ), joined AS (
        INSERT INTO geo.queue_entries
        SELECT city, zone, driver_id, to_timestamp(at) FROM newcomers JOIN rooms USING (city, zone) WHERE turn <= room
        ON CONFLICT DO NOTHING RETURNING city, zone
    ), gone AS (
        DELETE FROM geo.queue_entries AS entry USING (
            SELECT city, zone, driver_id, to_timestamp(at) AS at
            FROM jsonb_to_recordset(changes -> 'leaves') AS (city text, zone text, driver_id text, at float8)
            UNION ALL SELECT NULL, NULL, key, value::timestamptz FROM jsonb_each_text(changes -> 'turns')) AS given
        WHERE entry.driver_id = given.driver_id AND joined_at <= at
          AND (given.city IS NULL OR (entry.city, entry.zone) = (given.city, given.zone))
        RETURNING entry.city, entry.zone)
    UPDATE geo.zones SET queue_version = nextval('geo.revisions')
    WHERE (city, id) IN (SELECT * FROM joined UNION SELECT * FROM gone);
    RETURN flagfall.answer('ok');
END
$$;

-- Lists the queues that have changed since the caller's `version`, oldest change first, and says whether there are
-- `more`. Versions rise in the order of commits, so no change is missed. A batch ends at 500 queues or 2,000 drivers.
CREATE OR REPLACE FUNCTION geo.queues_since(known jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    room    integer := 2000;
    queues  jsonb[] := '{}';
    drivers text[];
    changed record;
BEGIN
    FOR changed IN SELECT city, id, queue_version FROM geo.zones
                   WHERE queue_version > (known -> 'version')::bigint ORDER BY queue_version LOOP
        drivers := ARRAY(SELECT driver_id FROM geo.queue_entries WHERE city = changed.city AND zone = changed.id
                         ORDER BY joined_at, driver_id);
        queues := queues || jsonb_build_object('city', changed.city, 'zone', changed.id,
                                               'version', changed.queue_version, 'drivers', drivers);
        room := room - greatest(4, cardinality(drivers));
        EXIT WHEN room <= 0;
    END LOOP;
    RETURN flagfall.answer('ok', jsonb_build_object('queues', queues, 'more', room <= 0));
END
$$;
