-- A client's text as an id, or NULL, which finds nothing.
CREATE OR REPLACE FUNCTION flagfall.as_id(text) RETURNS uuid LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN translate($1, '123456789abcdef', '000000000000000')
                     = '00000000-0000-0000-0000-000000000000' THEN $1::uuid END
$$;
