-- The check that a daemon makes as it starts.

-- Returns the migrations and the digest of the functions that `flagfall migrate` last left here.
CREATE OR REPLACE FUNCTION flagfall.schema_version(jsonb)
RETURNS flagfall.result LANGUAGE sql STABLE AS $$
    SELECT flagfall.answer('ok', jsonb_build_object(
        'migrations', (SELECT count(*) FROM flagfall.migrations),
        'names', (SELECT jsonb_agg(name) FROM flagfall.migrations),
        'functions', (SELECT digest FROM flagfall.functions)))
$$;
