-- Adds a tracker. Its nonce is kept with the idempotency key alone, so that a retry can be given the same
-- address, and nobody can once the key is forgotten.
CREATE OR REPLACE FUNCTION geo.tracker_create(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    first   flagfall.result := geo.key_lookup(command);
    twin    jsonb := geo.key_twin(command);
    tracker geo.trackers;
BEGIN
    IF first.outcome IS NOT NULL THEN
        RETURN first;
    ELSIF EXISTS (SELECT FROM geo.trackers WHERE id = (twin #>> '{tracker,id}')::uuid) THEN
        RETURN geo.key_store(command, flagfall.answer('created', twin));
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
