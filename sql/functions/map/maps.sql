-- What people may see of a map, and an operator's ways to undo an import or what was learned.

-- Describes a city's map.
CREATE OR REPLACE FUNCTION map.map_get(command jsonb) RETURNS flagfall.result LANGUAGE sql STABLE AS $$
    SELECT coalesce(
        (SELECT flagfall.answer('ok', jsonb_build_object(
                    'city', city, 'version', version, 'imported_at', flagfall.rfc3339(imported_at), 'street_km', street_km,
                    'learned_trips', settled_trips + recent_trips))
         FROM map.maps JOIN map.learning USING (city) WHERE city = command ->> 'city'),
        flagfall.refuse('not_found', 'The city has no map.'))
$$;

-- Removes a city's map, with all that was learned.
CREATE OR REPLACE FUNCTION map.map_delete(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM map.maps WHERE city = command ->> 'city';
    RETURN CASE WHEN FOUND THEN flagfall.answer('ok') ELSE flagfall.refuse('not_found', 'The city has no map.') END;
END
$$;

-- Forgets what was learned. Learning starts again with the rides that end from now on.
CREATE OR REPLACE FUNCTION map.speeds_delete(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
BEGIN
    UPDATE map.learning
    SET (revision, settled_until, seen_until, settled_trips, recent_trips, due_at) = (DEFAULT, now(), now(), 0, 0, now())
    WHERE city = command ->> 'city';
    IF NOT FOUND THEN
        RETURN flagfall.refuse('not_found', 'The city has no map.');
    END IF;
    DELETE FROM map.layers WHERE city = command ->> 'city' AND name IN ('speeds', 'settled_speeds');
    RETURN flagfall.answer('ok');
END
$$;

-- Counts the maps, for flagfall status and the metrics.
CREATE OR REPLACE FUNCTION map.census(jsonb) RETURNS flagfall.result LANGUAGE sql STABLE AS $$
    SELECT flagfall.answer('ok', jsonb_build_object(
        'maps', count(*), 'learned_trips', coalesce(sum(settled_trips + recent_trips), 0))) FROM map.learning
$$;
