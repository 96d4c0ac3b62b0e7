-- Tells each copy of geo-svc which cities and zones differ from those that it holds in memory. A copy asks again until
-- the outcome is not_found.

-- Takes the caller's {id: revision}, and lists the cities that have been deleted, as just {id, revision}, and then the
-- changed ones, oldest change first. A batch ends at 200 changed cities or 2 MB of shapes, which bounds its memory.
CREATE OR REPLACE FUNCTION geo.city_changes(known jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    changes jsonb[];
BEGIN
    WITH changed AS (
        SELECT id, revision, settings, shape, sum(length(shape)) OVER (ORDER BY revision) - length(shape) AS bytes_before
        FROM geo.cities WHERE revision > coalesce((known -> id)::bigint, 0) ORDER BY revision LIMIT 200)
    SELECT ARRAY(SELECT jsonb_build_object('id', key, 'revision', value) FROM jsonb_each(known)
                 WHERE NOT EXISTS (SELECT FROM geo.cities WHERE id = key))
        || ARRAY(SELECT jsonb_build_object('id', id, 'revision', revision, 'settings', settings,
                                           'shape', encode(shape, 'base64'))
                 FROM changed WHERE bytes_before < 2000000)
    INTO changes;
    RETURN flagfall.answer(CASE WHEN changes = '{}' THEN 'not_found' ELSE 'ok' END, to_jsonb(changes));
END
$$;

-- Takes the caller's {city: revision of its zones}, and lists an update for each city that has moved on. An update has
-- the `ids` of all of the city's zones, the oldest `zones` that the caller lacks, and the `revision` that those bring
-- it to. A batch ends at 2 MB, counting 4 kB for each city and zone besides its shape.
CREATE OR REPLACE FUNCTION geo.zone_changes(known jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    room    bigint := 2000000;
    steps   jsonb[] := '{}';
    lacking jsonb[];
    behind  record;
    zone    record;
BEGIN
    FOR behind IN SELECT id, zones_revision AS revision FROM geo.cities WHERE zones_revision > (known -> id)::bigint LOOP
        lacking := '{}';
        FOR zone IN SELECT revision, settings, shape FROM geo.zones
                    WHERE city = behind.id AND revision > (known -> behind.id)::bigint ORDER BY revision LOOP
            lacking := lacking || jsonb_build_object('revision', zone.revision, 'settings', zone.settings,
                                                     'shape', encode(zone.shape, 'base64'));
            room := room - 4000 - length(zone.shape);
            IF room <= 0 THEN
                behind.revision := zone.revision;
                EXIT;
            END IF;
        END LOOP;
        steps := steps || jsonb_build_object(
            'city', behind.id, 'revision', behind.revision, 'zones', lacking,
            'ids', (SELECT jsonb_object_agg(id, true) FROM geo.zones WHERE city = behind.id));
        room := room - 4000;
        EXIT WHEN room <= 0;
    END LOOP;
    RETURN flagfall.answer(CASE WHEN steps = '{}' THEN 'not_found' ELSE 'ok' END, to_jsonb(steps));
END
$$;
