-- Reads, writes and deletes a city for an operator. geo-svc checks the settings between the read and the write.

-- Reads a city's stored settings, for an edit to start from. The answer is that of geo.edit_basis().
CREATE OR REPLACE FUNCTION geo.city_read(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    stored record;
BEGIN
    SELECT revision, settings INTO stored FROM geo.cities WHERE id = command ->> 'id';
    RETURN geo.edit_basis(command, stored.revision, stored.settings);
END
$$;

-- Stores a city, if the preconditions hold. When no shape is given, an existing city keeps its own. When nothing
-- differs, it also keeps its revision, so that the write does not make somebody else's If-Match fail.
CREATE OR REPLACE FUNCTION geo.city_put(city jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    city_id   text := city -> 'settings' ->> 'id';
    new_shape bytea := decode(city ->> 'shape', 'base64');
    stored    bigint;
    priced    text;
BEGIN
    -- The lock admits one writer at a time, so that revisions rise in the order of commits.
    LOCK geo.cities IN SHARE ROW EXCLUSIVE MODE;
    SELECT revision INTO stored FROM geo.cities WHERE id = city_id;
    -- A zone's amounts are bare numbers, so a change of the city's currency would change what they are worth.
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
        RETURN flagfall.invalid_field('boundary', 'is required for a new city');
    ELSIF (SELECT count(*) FROM geo.cities) >= 2000 THEN
        RETURN flagfall.refuse('limit_reached', 'There may be at most 2000 cities.');
    END IF;
    INSERT INTO geo.cities VALUES (city_id, nextval('geo.revisions'), city -> 'settings', new_shape);
    RETURN flagfall.answer('created');
END
$$;

-- Deletes a city with its zones, unless it has a trip that has not ended. Its time zone is remembered, since statements
-- about its past trips still need that.
CREATE OR REPLACE FUNCTION geo.city_delete(city jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    open_trips bigint := flagfall.city_stop_bookings(city ->> 'id');
    stored     bigint;
BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('geo.zones'));
    LOCK geo.cities IN SHARE ROW EXCLUSIVE MODE;
    SELECT revision INTO stored FROM geo.cities WHERE id = city ->> 'id';
    IF stored IS NULL THEN
        RETURN flagfall.answer('not_found');
    ELSIF NOT geo.preconditions_hold(city, stored) THEN
        RETURN flagfall.answer('precondition_failed');
    ELSIF open_trips > 0 THEN
        RETURN flagfall.refuse('in_use', format(
            'The city has trips under way or booked ahead: %s. Let them end, or cancel them.', open_trips));
    END IF;
    WITH removed AS (DELETE FROM geo.cities WHERE id = city ->> 'id' RETURNING id, settings ->> 'timezone')
    INSERT INTO geo.removed_cities SELECT * FROM removed ON CONFLICT (id) DO UPDATE SET timezone = excluded.timezone;
    RETURN flagfall.answer('ok');
END
$$;

-- Gives what a PUT of a city or zone starts from, if the client's preconditions hold: the stored `settings`, and as
-- `unchanged` the preconditions that let the later write succeed only if nobody has written meanwhile.
CREATE OR REPLACE FUNCTION geo.edit_basis(command jsonb, revision bigint, settings jsonb)
RETURNS flagfall.result LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN NOT geo.preconditions_hold(command, revision) THEN flagfall.answer('precondition_failed')
        WHEN revision IS NULL THEN flagfall.answer('ok', '{"settings": {}, "unchanged": {"if_none_match": ["*"]}}')
        ELSE flagfall.answer('ok', jsonb_build_object(
            'settings', settings, 'unchanged', jsonb_build_object('if_match', ARRAY[revision::text]))) END
$$;

-- Says whether a command's `if_match` and `if_none_match` allow a change to a city or zone that has this revision. The
-- revision is NULL for one that does not exist. Each condition is a list of entity tags, which are revisions, or "*"
-- for any.
CREATE OR REPLACE FUNCTION geo.preconditions_hold(command jsonb, revision bigint)
RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT coalesce(command -> 'if_match' ?| tags, true) AND NOT coalesce(command -> 'if_none_match' ?| tags, false)
    FROM (SELECT CASE WHEN revision IS NULL THEN '{}' ELSE ARRAY['*', revision::text] END) AS present (tags)
$$;
