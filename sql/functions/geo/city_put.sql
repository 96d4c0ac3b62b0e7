-- Stores a city, if the preconditions hold. Without a shape, one that exists keeps its own. If nothing
-- differs it keeps its revision too, so that nobody else's edit is refused for it.
CREATE OR REPLACE FUNCTION geo.city_put(city jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    city_id   text := city -> 'settings' ->> 'id';
    new_shape bytea := decode(city ->> 'shape', 'base64');
    stored    bigint;
BEGIN
    -- One writer at a time, so that revisions rise in the order of commits.
    LOCK geo.cities IN SHARE ROW EXCLUSIVE MODE;
    SELECT revision INTO stored FROM geo.cities WHERE id = city_id;
    IF NOT geo.preconditions_hold(city, stored) THEN
        RETURN flagfall.answer('precondition_failed');
    ELSIF stored IS NOT NULL THEN
        UPDATE geo.cities
        SET revision = nextval('geo.revisions'), settings = city -> 'settings', shape = coalesce(new_shape, shape)
        WHERE id = city_id AND (settings <> city -> 'settings' OR shape <> new_shape);
        RETURN flagfall.answer('ok');
    ELSIF new_shape IS NULL THEN
        RETURN flagfall.fault('boundary', 'is required for a new city');
    ELSIF (SELECT count(*) FROM geo.cities) >= 2000 THEN
        RETURN flagfall.refuse('limit_reached', 'There may be at most 2000 cities.');
    END IF;
    INSERT INTO geo.cities VALUES (city_id, nextval('geo.revisions'), city -> 'settings', new_shape);
    RETURN flagfall.answer('created');
END
$$;
