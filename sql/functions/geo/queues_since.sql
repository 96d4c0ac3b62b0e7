-- The queues that have changed since the caller's `version`, earliest first, and whether there are `more`.
-- Versions rise in the order of commits, so none is missed. A batch ends at 500 queues or 2,000 drivers.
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
