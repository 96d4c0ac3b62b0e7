-- Stores {driver: fixes in base64}. A repeat does no harm, since reading drops duplicates.
CREATE OR REPLACE FUNCTION geo.trails_append(parts jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
BEGIN
    PERFORM flagfall.commit_lazily();
    INSERT INTO geo.trails SELECT now(), key, decode(value, 'base64') FROM jsonb_each_text(parts);
    RETURN flagfall.answer('ok');
END
$$;
