-- As market.key_lookup, for a command that lists a sale or an auction. A double tap sends the same request under
-- a new key, so for two seconds that gets the first listing too, unless something has happened to it since.
CREATE OR REPLACE FUNCTION market.twin_lookup(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    first flagfall.result := market.key_lookup(command);
    twin  jsonb := market.key_twin(command);
BEGIN
    IF first.outcome IS NOT NULL THEN
        RETURN first;
    END IF;
    IF (twin -> 'version')::bigint IN (SELECT version FROM market.sales WHERE id = (twin ->> 'id')::uuid
                                       UNION ALL SELECT version FROM market.auctions WHERE id = (twin ->> 'id')::uuid) THEN
        RETURN market.key_store(command, flagfall.answer('created', twin));
    END IF;
    RETURN NULL;
END
$$;
