-- One step on from the caller's {city: revision of its zones}: the ids that a city's zones now
-- have, and the earliest of them that the caller lacks, if there is one.
CREATE OR REPLACE FUNCTION geo.zone_next_change(known jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    behind record;
    zone   geo.zones;
BEGIN
    SELECT id, zones_revision INTO behind FROM geo.cities WHERE zones_revision > (known -> id)::bigint LIMIT 1;
    IF NOT FOUND THEN
        RETURN flagfall.answer('not_found');
    END IF;
    SELECT * INTO zone FROM geo.zones WHERE city = behind.id AND revision > (known -> city)::bigint
    ORDER BY revision LIMIT 1;
    RETURN flagfall.answer('ok', jsonb_strip_nulls(jsonb_build_object(
        'city', behind.id, 'revision', coalesce(zone.revision, behind.zones_revision),
        'ids', (SELECT jsonb_object_agg(id, true) FROM geo.zones WHERE city = behind.id),
        'settings', zone.settings, 'shape', encode(zone.shape, 'base64'))));
END
$$;
