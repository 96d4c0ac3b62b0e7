-- Removes a city with its zones, unless it has a trip that has not ended.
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
