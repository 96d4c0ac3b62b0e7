-- Makes the partitions of today and the next week, and drops those that are wholly older than `days`.
-- It runs as the tables' owner, and gives way to a backup rather than hold up the writers behind it.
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
