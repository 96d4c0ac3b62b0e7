-- Stores a city, if the preconditions hold. Without a shape, one that exists keeps its own. If nothing
-- differs it keeps its revision too, so that nobody else's edit is refused for it.
CREATE OR REPLACE FUNCTION geo.city_put(city jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    city_id   text := city -> 'settings' ->> 'id';
    new_shape bytea := decode(city ->> 'shape', 'base64');
    stored    bigint;
    priced    text;
BEGIN
    -- One writer at a time, so that revisions rise in the order of commits.
    LOCK geo.cities IN SHARE ROW EXCLUSIVE MODE;
    SELECT revision INTO stored FROM geo.cities WHERE id = city_id;
    -- A zone's amounts are only numbers, which another currency would give another worth.
    SELECT string_agg(zone.id, ', ' ORDER BY zone.id) INTO priced
    FROM geo.cities AS old JOIN geo.zones AS zone ON zone.city = old.id
    WHERE old.id = city_id AND old.settings -> 'currency' <> city_put.city #> '{settings,currency}'
      AND zone.settings @@ '$.surcharge > 0 || $.dropoff_surcharge > 0 || $.flat_fare > 0';
    IF NOT geo.preconditions_hold(city, stored) THEN
        RETURN flagfall.answer('precondition_failed');
    ELSIF priced IS NOT NULL THEN
        RETURN flagfall.refuse('in_use', format(
            'These zones have surcharges or flat fares in the old currency: %s. Set those to 0 first.', priced));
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
