-- Adds a webhook. This is the only time that its secret is shown.
CREATE OR REPLACE FUNCTION trips.webhook_create(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    first flagfall.result := trips.key_lookup(command);
    twin  jsonb := trips.key_twin(command);
    sink  trips.sinks;
BEGIN
    IF first.outcome IS NOT NULL THEN
        RETURN first;
    ELSIF EXISTS (SELECT FROM trips.sinks WHERE id = (twin ->> 'id')::uuid) THEN
        RETURN trips.key_store(command, flagfall.answer('created', twin));
    END IF;
    PERFORM pg_advisory_xact_lock(hashtext('trips.sinks'));
    IF (SELECT count(*) >= 20 FROM trips.sinks WHERE kind = 'webhook') THEN
        RETURN flagfall.refuse('limit_reached', 'There may be 20 webhooks.');
    END IF;
    INSERT INTO trips.sinks (id, kind, url, secret, events)
    VALUES (flagfall.new_id(), 'webhook', command ->> 'url',
            'whsec_' || encode(sha256(uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid())
                                      || uuid_send(gen_random_uuid())), 'base64'),
            ARRAY(SELECT jsonb_array_elements_text(command -> 'events')))
    RETURNING * INTO sink;
    RETURN trips.key_store(command, flagfall.answer('created',
                                                    trips.sink_json(sink) || jsonb_build_object('secret', sink.secret)));
END
$$;
