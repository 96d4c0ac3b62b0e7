-- Books a ride that dispatch-svc has priced, and starts its search.
CREATE OR REPLACE FUNCTION trips.trip_create(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    first flagfall.result := trips.key_lookup(command);
    trip  trips.trips;
BEGIN
    IF first.outcome IS NOT NULL THEN
        RETURN first;
    ELSIF trips.is_suspended(command ->> 'rider_id') THEN
        RETURN flagfall.answer('rider_suspended');
    END IF;

    INSERT INTO trips.trips (id, status, version, rider_id, city, ride, dispatch, created_at, status_since, deadline_at)
    VALUES (flagfall.new_id(), 'searching', 1, command ->> 'rider_id', command ->> 'city', command -> 'ride',
            command -> 'dispatch', now(), now(), trips.trip_deadline('searching', command -> 'dispatch'))
    ON CONFLICT (rider_id) WHERE trips.is_under_way(status) DO NOTHING
    RETURNING * INTO trip;
    IF NOT FOUND THEN
        RETURN flagfall.answer('rider_busy');
    END IF;

    INSERT INTO trips.events (trip_id, version, at, status, action, actor, actor_id)
    VALUES (trip.id, 1, now(), trip.status, 'request', command #>> '{caller,role}', command #>> '{caller,id}');
    RETURN trips.key_store(command, flagfall.answer('created', trips.trip_json(trip), jsonb_build_object(
        'steps', jsonb_build_array(trips.step_note(trip, 'request', command #>> '{caller,role}', NULL)),
        'outbox', false)));
END
$$;
