-- Removes a zone and its queue, unless another zone's flat fare ends in it.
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
