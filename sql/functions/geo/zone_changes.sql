-- The next steps on from the caller's {city: revision of its zones}. Each has the `ids` that a city's zones now
-- have, the earliest `zones` that the caller lacks, and the `revision` that those bring it to. A batch ends at
-- 2 MB, in which a city or a zone counts for 4 kB beside its shape.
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
