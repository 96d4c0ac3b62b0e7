-- What `flagfall migrate` last left here.
CREATE OR REPLACE FUNCTION flagfall.schema_version(jsonb)
RETURNS flagfall.result LANGUAGE sql STABLE AS $$
    SELECT flagfall.answer('ok', jsonb_build_object(
        'migrations', (SELECT count(*) FROM flagfall.migrations),
        'names', (SELECT jsonb_agg(name) FROM flagfall.migrations),
        'functions', (SELECT digest FROM flagfall.functions)))
$$;
