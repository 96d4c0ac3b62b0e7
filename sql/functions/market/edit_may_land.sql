-- Whether a command's `if_match` allows an edit of a sale or an auction. Its entity tags are versions, and any
-- since the last edit will do: orders and bids make versions too.
CREATE OR REPLACE FUNCTION market.edit_may_land(command jsonb, edited_version bigint, version bigint)
RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT NOT command ? 'if_match' OR EXISTS (
        SELECT FROM jsonb_array_elements_text(command -> 'if_match') AS tag
        WHERE CASE tag WHEN '*' THEN true ELSE tag::numeric BETWEEN edited_version AND version END)
$$;
