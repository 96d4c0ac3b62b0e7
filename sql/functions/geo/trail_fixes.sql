-- The fixes of a stored part of a trail, which geo-svc/core/trail.c packs.
CREATE OR REPLACE FUNCTION geo.trail_fixes(fixes bytea)
RETURNS TABLE (packed bytea, at timestamptz, lat numeric, lon numeric) LANGUAGE sql IMMUTABLE AS $$
    SELECT fix, to_timestamp(geo.unpacked(fix, 0, 6) / 1000.0),
           geo.unpacked(fix, 6, 4) * 0.0000001, geo.unpacked(fix, 10, 4) * 0.0000001
    FROM generate_series(1, length(fixes), 18) AS start, substr(fixes, start, 18) AS fix
$$;
