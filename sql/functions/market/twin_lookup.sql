-- As market.key_lookup, for a command that lists a sale or an auction. A double tap sends the same request under
-- a new key, so for two seconds that gets the first listing too, unless something has happened to it since.
CREATE OR REPLACE FUNCTION market.twin_lookup(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    first flagfall.result := market.key_lookup(command);
    who   text := flagfall.key_owner(command);
    given text := command #>> '{idempotency,fingerprint}';
    twin  jsonb;
BEGIN
    IF first.outcome IS NOT NULL OR given IS NULL THEN
        RETURN first;
    END IF;
    PERFORM pg_advisory_xact_lock(hashtextextended(who || given, 0));
    SELECT body INTO twin FROM market.idempotency_keys
    WHERE caller = who AND fingerprint = given AND created_at > now() - interval '2 s' ORDER BY created_at DESC LIMIT 1;
    IF (twin -> 'version')::bigint IN (SELECT version FROM market.sales WHERE id = (twin ->> 'id')::uuid
                                       UNION ALL SELECT version FROM market.auctions WHERE id = (twin ->> 'id')::uuid) THEN
        RETURN market.key_store(command, flagfall.answer('created', twin));
    END IF;
    RETURN NULL;
END
$$;
