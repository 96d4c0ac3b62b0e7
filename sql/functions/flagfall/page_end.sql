-- The id below which a page of newest-first rows lies.
CREATE OR REPLACE FUNCTION flagfall.page_end(command jsonb) RETURNS uuid LANGUAGE sql IMMUTABLE AS $$
    SELECT coalesce(flagfall.as_id(command ->> 'after'), 'ffffffff-ffff-ffff-ffff-ffffffffffff')
$$;
