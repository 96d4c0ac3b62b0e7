-- A pass's code as somebody typed it, in the spelling that is stored.
CREATE OR REPLACE FUNCTION flagfall.as_code(text) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT translate(upper($1), 'OIL -', '011')
$$;
