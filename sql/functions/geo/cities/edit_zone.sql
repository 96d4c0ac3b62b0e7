-- Reads, writes and deletes a zone for an operator, with the same preconditions as for a city.

-- Reads a zone's stored settings, for an edit to start from. The answer is that of geo.edit_basis().
CREATE OR REPLACE FUNCTION geo.zone_read(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    stored record;
BEGIN
    IF NOT EXISTS (SELECT FROM geo.cities WHERE id = command ->> 'id') THEN
        RETURN flagfall.refuse('not_found', 'There is no such city.');
    END IF;
    SELECT revision, settings INTO stored FROM geo.zones WHERE city = command ->> 'id' AND id = command ->> 'zone';
    RETURN geo.edit_basis(command, stored.revision, stored.settings);
END
$$;

-- Stores a zone, if the preconditions hold. When no shape is given, an existing zone keeps its own. It keeps its queue
-- while it is still an airport or rank, and its revision if nothing differs.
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
        RETURN flagfall.invalid_field('boundary', 'is required for a new zone');
    -- The flat_fare_zone may have been deleted while the flat fare was 0. That is a fault only if the edit names
    -- another zone or sets a fare.
    ELSIF other <> given.id AND NOT EXISTS (SELECT FROM geo.zones WHERE city = given.city AND id = other)
      AND (other IS DISTINCT FROM stored.settings ->> 'flat_fare_zone'
           OR given.settings -> 'flat_fare' NOT IN ('0', stored.settings -> 'flat_fare')) THEN
        RETURN flagfall.invalid_field('flat_fare_zone', 'must name a zone of this city');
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

-- Deletes a zone and its queue, unless another zone's flat fare ends in it.
CREATE OR REPLACE FUNCTION geo.zone_delete(zone jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    city_id text := zone ->> 'id';
    zone_id text := zone ->> 'zone';
    stored  bigint;
    users   text;
BEGIN
    PERFORM geo.zones_changed(city_id);
    SELECT revision INTO stored FROM geo.zones WHERE city = city_id AND id = zone_id;
    SELECT string_agg(id, ', ' ORDER BY id) INTO users FROM geo.zones
    WHERE city = city_id AND id <> zone_id AND settings ->> 'flat_fare_zone' = zone_id AND settings -> 'flat_fare' > '0';
    IF stored IS NULL THEN
        RETURN flagfall.answer('not_found');
    ELSIF NOT geo.preconditions_hold(zone, stored) THEN
        RETURN flagfall.answer('precondition_failed');
    ELSIF users IS NOT NULL THEN
        RETURN flagfall.refuse('in_use', format('It is the flat_fare_zone of %s. Change that first.', users));
    END IF;
    DELETE FROM geo.zones WHERE city = city_id AND id = zone_id;
    RETURN flagfall.answer('ok');
END
$$;

-- Gives a city's zones a new revision and returns it, or NULL if there is no such city. Its lock holds off every other
-- change to a zone or queue until the transaction ends, so that revisions rise in the order of commits.
CREATE OR REPLACE FUNCTION geo.zones_changed(city text) RETURNS bigint LANGUAGE sql AS $$
    SELECT pg_advisory_xact_lock(hashtext('geo.zones'));
    UPDATE geo.cities SET zones_revision = nextval('geo.revisions') WHERE id = city RETURNING zones_revision
$$;
