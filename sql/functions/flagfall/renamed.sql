-- An id, or the pseudonym if it is this person's.
CREATE OR REPLACE FUNCTION flagfall.renamed(id text, person text, alias text) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN id = person THEN alias ELSE id END
$$;
