-- Records how many fixes one `run` of geo-svc has failed to give Kafka so far. Telling it twice does no harm.
CREATE OR REPLACE FUNCTION flagfall.fixes_lost(command jsonb)
RETURNS flagfall.result LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    INSERT INTO trips.losses AS loss VALUES ('fixes', command ->> 'run', (command -> 'count')::bigint)
    ON CONFLICT (kind, source) DO UPDATE SET count = excluded.count, last_at = now() WHERE excluded.count > loss.count;
    RETURN flagfall.answer('ok');
END
$$;
