-- Applies `joins` and `leaves`, each of {city, zone, driver_id, at}, and `turns`, which is {driver: time}.
-- A driver leaves only a place that was theirs by that time, so a repeat does no harm. Where there is not
-- room for all who would join, those who came first get it.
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
        SELECT city, zone, 1000 - (SELECT count(*) FROM geo.queue_entries AS entry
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
