-- Keeps the register of phone trackers. Only a digest of each tracker's secret address is stored.

-- Adds a tracker. The nonce from which its address is derived is stored only with the idempotency key. So a retry can
-- be given the same address, and nobody can be once the key is forgotten.
CREATE OR REPLACE FUNCTION geo.tracker_create(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    first   flagfall.result := geo.key_lookup(command);
    reply   jsonb := geo.double_tap_reply(command);
    tracker geo.trackers;
BEGIN
    IF first.outcome IS NOT NULL THEN
        RETURN first;
    ELSIF EXISTS (SELECT FROM geo.trackers WHERE id = (reply #>> '{tracker,id}')::uuid) THEN
        RETURN geo.key_store(command, flagfall.answer('created', reply));
    END IF;
    PERFORM pg_advisory_xact_lock(hashtext('geo.trackers'));
    IF (SELECT count(*) FROM geo.trackers) >= 20000 THEN
        RETURN flagfall.refuse('limit_reached', 'There may be at most 20000 trackers.');
    END IF;
    INSERT INTO geo.trackers VALUES (flagfall.new_id(), command ->> 'driver_id', command ->> 'digest', now())
    RETURNING * INTO tracker;
    RETURN geo.key_store(command, flagfall.answer('created', jsonb_build_object(
        'tracker', geo.tracker_json(tracker), 'nonce', command -> 'nonce', 'digest', tracker.digest)));
END
$$;

-- Revokes a tracker.
CREATE OR REPLACE FUNCTION geo.tracker_delete(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    tracker geo.trackers;
BEGIN
    DELETE FROM geo.trackers WHERE id = flagfall.as_id(command ->> 'id') RETURNING * INTO tracker;
    IF NOT FOUND THEN
        RETURN flagfall.refuse('not_found', 'There is no such tracker.');
    END IF;
    RETURN flagfall.answer('ok', geo.tracker_json(tracker));
END
$$;

-- Gives a page of all trackers, or of one driver's, newest first.
CREATE OR REPLACE FUNCTION geo.tracker_list(command jsonb) RETURNS flagfall.result LANGUAGE sql STABLE AS $$
    SELECT flagfall.page(command, 'trackers', ARRAY(
        SELECT geo.tracker_json(tracker) FROM geo.trackers AS tracker
        WHERE id < flagfall.page_end(command) AND driver_id = coalesce(command ->> 'driver_id', driver_id)
        ORDER BY id DESC LIMIT (command -> 'limit')::integer + 1), 'id')
$$;

-- Gives each digest's driver, unless the caller's `revision` is current. The revision is computed from the rows, so it
-- changes however one is deleted. Since this is called regularly, it also forgets old idempotency keys.
CREATE OR REPLACE FUNCTION geo.trackers_read(known jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
BEGIN
    PERFORM geo.keys_forget();
    RETURN (
        SELECT flagfall.answer('ok', jsonb_build_object(
            'revision', revision,
            'drivers', CASE WHEN revision IS DISTINCT FROM known ->> 'revision'
                            THEN (SELECT coalesce(jsonb_object_agg(digest, driver_id), '{}') FROM geo.trackers) END))
        FROM (SELECT concat(count(*), ':', sum(uuid_hash_extended(id, 0))) AS revision FROM geo.trackers) AS summed);
END
$$;

-- Gives the driver of the tracker with this `digest`, for a copy of geo-svc whose list does not have it yet.
CREATE OR REPLACE FUNCTION geo.tracker_find(command jsonb) RETURNS flagfall.result LANGUAGE sql STABLE AS $$
    SELECT flagfall.answer('ok', jsonb_build_object(
        'driver_id', (SELECT driver_id FROM geo.trackers WHERE digest = command ->> 'digest')))
$$;

-- Shows a tracker as operators see it.
CREATE OR REPLACE FUNCTION geo.tracker_json(tracker geo.trackers) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT jsonb_build_object(
        'id', tracker.id, 'driver_id', tracker.driver_id, 'created_at', flagfall.rfc3339(tracker.created_at))
$$;
