-- A sink as the API shows it, with how much awaits it, counted up to 100,000.
CREATE OR REPLACE FUNCTION trips.sink_json(sink trips.sinks) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT jsonb_build_object(
        'id', sink.id, 'kind', sink.kind, 'url', sink.url, 'events', sink.events, 'disabled', sink.disabled,
        'created_at', flagfall.rfc3339(sink.created_at),
        'backlog', (SELECT count(*) FROM (SELECT FROM trips.deliveries WHERE sink_id = sink.id AND due_at IS NOT NULL
                                          LIMIT 100000) AS few))
$$;
