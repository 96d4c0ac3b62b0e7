-- How map-svc and dispatch-svc each load the cities' maps. dispatch-svc reads them here, and not through map-svc, so that
-- a fare never depends on whether map-svc was up when dispatch-svc started.

-- Lists the maps, each with its city's clock and the revision and size of each layer. The list is left out if the
-- caller's `digest` is current.
CREATE OR REPLACE FUNCTION flagfall.map_list(known jsonb)
RETURNS flagfall.result LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    maps jsonb;
BEGIN
    SELECT coalesce(jsonb_object_agg(city, jsonb_build_object(
               'version', version, 'city_box', city_box, 'box', box,
               'timezone', settings -> 'timezone', 'travel_factor', settings #> '{dispatch,travel_factor}',
               'layers', (SELECT jsonb_object_agg(name, jsonb_build_object('revision', layer.revision, 'size', length(bytes)))
                          FROM map.layers AS layer WHERE layer.city = maps.city))), '{}')
    INTO maps FROM map.maps JOIN geo.cities ON id = city;
    RETURN flagfall.answer('ok', CASE WHEN md5(maps::text) IS DISTINCT FROM known ->> 'digest'
                                      THEN jsonb_build_object('digest', md5(maps::text), 'maps', maps) END);
END
$$;

-- Returns `size` bytes of a layer from `offset`, as a string in base64. It is not_found once that revision is replaced.
CREATE OR REPLACE FUNCTION flagfall.map_slice(wanted jsonb)
RETURNS flagfall.result LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    slice bytea;
BEGIN
    SELECT substring(bytes FROM (wanted -> 'offset')::integer + 1 FOR (wanted -> 'size')::integer) INTO slice
    FROM map.layers WHERE city = wanted ->> 'city' AND name = wanted ->> 'layer' AND revision = (wanted -> 'revision')::bigint;
    RETURN flagfall.answer(CASE WHEN FOUND THEN 'ok' ELSE 'not_found' END, to_jsonb(replace(encode(slice, 'base64'), E'\n', '')));
END
$$;
