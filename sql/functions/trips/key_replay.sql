-- For dispatch-svc, which must know of a repeat before it looks at a quote or a city.
CREATE OR REPLACE FUNCTION trips.key_replay(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    first flagfall.result := trips.key_lookup(command);
BEGIN
    RETURN CASE WHEN first.outcome IS NULL THEN flagfall.answer('ok') ELSE first END;
END
$$;
