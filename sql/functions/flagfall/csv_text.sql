-- Somebody's text as a CSV cell. After an apostrophe, a spreadsheet sees no formula, number or date in it.
CREATE OR REPLACE FUNCTION flagfall.csv_text(text) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT '"''' || replace($1, '"', '""') || '"'
$$;
