-- Stores and reads trails. A row of geo.trails is one part of a driver's trail: fixes packed end to end, as
-- common/api/domain/fix.h lays them out.

-- Stores {driver: fixes in base64}. A repeat does no harm, since the meter drops duplicate fixes.
CREATE OR REPLACE FUNCTION geo.trails_append(parts jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
BEGIN
    PERFORM flagfall.commit_lazily();
    INSERT INTO geo.trails SELECT now(), key, decode(value, 'base64') FROM jsonb_each_text(parts);
    RETURN flagfall.answer('ok');
END
$$;

-- Gives {fixes} in base64: every part of a driver's trail that may cover the time between `from` and `to`, up to
-- `bytes_max`. geo-svc picks out the fixes that do.
CREATE OR REPLACE FUNCTION geo.trail_read(span jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN flagfall.answer('ok', jsonb_build_object('fixes', (
        SELECT encode(string_agg(fixes, ''), 'base64') FROM (
            SELECT fixes, sum(length(fixes)) OVER (ORDER BY stored_at ROWS UNBOUNDED PRECEDING) AS bytes FROM geo.trails
            WHERE driver_id = span ->> 'driver_id'
              AND geo.trail_part_may_cover(stored_at, (span ->> 'from')::timestamptz, (span ->> 'to')::timestamptz)
            ) AS parts
        WHERE bytes <= (span -> 'bytes_max')::integer)));
END
$$;

-- Says whether a part that was stored at this time may hold fixes taken between `since` and `till`. It may have been
-- stored a little before, since a phone's clock may be ahead, or well after, since a backlog may be late.
CREATE OR REPLACE FUNCTION geo.trail_part_may_cover(stored_at timestamptz, since timestamptz, till timestamptz)
RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT stored_at BETWEEN since - @FIX_AHEAD_MAX_MS@ * interval '1 ms' AND till + @TRAIL_BACKLOG_MS@ * interval '1 ms'
$$;

-- Unpacks a part into a row for each fix.
CREATE OR REPLACE FUNCTION geo.trail_fixes(fixes bytea)
RETURNS TABLE (packed bytea, at timestamptz, lat numeric, lon numeric) LANGUAGE sql IMMUTABLE AS $$
    SELECT fix, to_timestamp(geo.integer_unpack(fix, @TRAIL_TIME_OFFSET@, @TIME_SIZE@) / 1000.0),
           geo.integer_unpack(fix, @TRAIL_LAT_OFFSET@, @DEGREES_SIZE@) * trim_scale(1.0 / @STEPS_PER_DEGREE@),
           geo.integer_unpack(fix, @TRAIL_LON_OFFSET@, @DEGREES_SIZE@) * trim_scale(1.0 / @STEPS_PER_DEGREE@)
    FROM generate_series(1, length(fixes), @TRAIL_FIX_SIZE@) AS start, substr(fixes, start, @TRAIL_FIX_SIZE@) AS fix
$$;

-- Reads a signed little-endian integer of 4 or 6 bytes.
CREATE OR REPLACE FUNCTION geo.integer_unpack(bytes bytea, start integer, size integer)
RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT (get_byte(bytes, start)::bigint | (get_byte(bytes, start + 1)::bigint << 8)
            | (get_byte(bytes, start + 2)::bigint << 16) | (get_byte(bytes, start + 3)::bigint << 24)
            | (get_byte(bytes, start + size - 2)::bigint << 32) | (get_byte(bytes, start + size - 1)::bigint << 40))
           << (64 - 8 * size) >> (64 - 8 * size)
$$;

-- Makes the partitions for today and the next week, and drops those that are wholly older than `days`. It runs as the
-- tables' owner. If a backup holds a lock, it gives up on dropping, rather than block the writers that would queue
-- behind it.
CREATE OR REPLACE FUNCTION geo.trails_rotate(retention jsonb) RETURNS flagfall.result LANGUAGE plpgsql
SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET TimeZone = 'UTC' SET lock_timeout = '200ms' AS $$
DECLARE
    day  date;
    name text;
BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('geo.trails'));
    FOR day IN SELECT current_date + ahead FROM generate_series(0, 7) AS ahead LOOP
        name := 'trails_' || to_char(day, 'YYYYMMDD');
        CONTINUE WHEN to_regclass('geo.' || name) IS NOT NULL;
        EXECUTE format('CREATE TABLE geo.%1$I (LIKE geo.trails);
                        ALTER TABLE geo.trails ATTACH PARTITION geo.%1$I FOR VALUES FROM (%2$L) TO (%3$L)',
                       name, day::timestamptz, (day + 1)::timestamptz);
    END LOOP;
    BEGIN
        FOR name IN SELECT relname FROM pg_inherits JOIN pg_class ON oid = inhrelid
                    WHERE inhparent = 'geo.trails'::regclass
                      AND relname < 'trails_' || to_char(current_date - greatest(1, (retention -> 'days')::integer),
                                                         'YYYYMMDD') LOOP
            EXECUTE format('DROP TABLE geo.%I', name);
        END LOOP;
    EXCEPTION WHEN lock_not_available THEN
        NULL;
    END;
    RETURN flagfall.answer('ok');
END
$$;
