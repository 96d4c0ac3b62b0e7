-- Stores a zone, if the preconditions hold. Without a shape, one that exists keeps its own. It keeps its
-- queue if it still has one, and its revision if nothing differs.
CREATE OR REPLACE FUNCTION geo.zone_put(zone jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    given  geo.zones := ROW(zone #>> '{settings,city}', zone #>> '{settings,id}', NULL, NULL, zone -> 'settings',
                            decode(zone ->> 'shape', 'base64'));
    other  text := zone #>> '{settings,flat_fare_zone}';
    stored geo.zones;
BEGIN
    given.revision := geo.zones_changed(given.city);
    IF given.revision IS NULL THEN
        RETURN flagfall.refuse('not_found', 'There is no such city.');
    END IF;
    SELECT * INTO stored FROM geo.zones WHERE city = given.city AND id = given.id;
    given.shape := coalesce(given.shape, stored.shape);
    given.queue_version := CASE WHEN given.settings ->> 'kind' IN ('airport', 'rank') THEN given.revision END;
    IF NOT geo.preconditions_hold(zone, stored.revision) THEN
        RETURN flagfall.answer('precondition_failed');
    ELSIF (given.settings, given.shape) = (stored.settings, stored.shape) THEN
        RETURN flagfall.answer('ok');
    ELSIF given.shape IS NULL THEN
        RETURN flagfall.fault('boundary', 'is required for a new zone');
    -- The zone that it names may have been removed while there was no fare. That matters once there is one.
    ELSIF other <> given.id AND NOT EXISTS (SELECT FROM geo.zones WHERE city = given.city AND id = other)
      AND (other IS DISTINCT FROM stored.settings ->> 'flat_fare_zone'
           OR given.settings -> 'flat_fare' NOT IN ('0', stored.settings -> 'flat_fare')) THEN
        RETURN flagfall.fault('flat_fare_zone', 'must name a zone of this city');
    ELSIF stored.id IS NULL AND (SELECT count(*) >= 10000 OR count(*) FILTER (WHERE city = given.city) >= 500
                                 FROM geo.zones) THEN
        RETURN flagfall.refuse('limit_reached', 'There may be 500 zones in a city, and 10000 in all.');
    END IF;
    INSERT INTO geo.zones SELECT given.* ON CONFLICT (city, id) DO UPDATE
    SET (revision, queue_version, settings, shape) = (given.revision, given.queue_version, given.settings, given.shape);
    DELETE FROM geo.queue_entries AS entry
    WHERE given.queue_version IS NULL AND entry.city = given.city AND entry.zone = given.id;
    RETURN flagfall.answer(CASE WHEN stored.id IS NULL THEN 'created' ELSE 'ok' END);
END
$$;
