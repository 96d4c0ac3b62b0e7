-- The guards that creating and editing a sale or an auction have in common.

-- As market.key_lookup, for a command that creates a sale or an auction. A double tap sends the same request under a
-- new key, so for two seconds such a request is also answered with the first listing, unless that has changed since.
CREATE OR REPLACE FUNCTION market.listing_replay_lookup(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    replay  flagfall.result := market.key_lookup(command);
    earlier jsonb := market.double_tap_reply(command);
BEGIN
    IF replay.outcome IS NOT NULL THEN
        RETURN replay;
    END IF;
    IF (earlier -> 'version')::bigint IN (
        SELECT version FROM market.sales WHERE id = (earlier ->> 'id')::uuid
        UNION ALL SELECT version FROM market.auctions WHERE id = (earlier ->> 'id')::uuid) THEN
        RETURN market.key_store(command, flagfall.answer('created', earlier));
    END IF;
    RETURN NULL;
END
$$;

-- Whether a command's `if_match` allows it to edit a sale or an auction. An entity tag is a version, and any version
-- since the last edit is accepted, because orders and bids raise the version too and must not make an edit fail.
CREATE OR REPLACE FUNCTION market.if_match_allows_edit(command jsonb, edited_version bigint, version bigint)
RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT NOT command ? 'if_match' OR EXISTS (
        SELECT FROM jsonb_array_elements_text(command -> 'if_match') AS tag
        WHERE CASE tag WHEN '*' THEN true ELSE tag::numeric BETWEEN edited_version AND version END)
$$;
