-- Every sink.
CREATE OR REPLACE FUNCTION trips.sink_list(jsonb) RETURNS flagfall.result LANGUAGE sql STABLE AS $$
    SELECT flagfall.answer('ok', jsonb_build_object('webhooks', ARRAY(
        SELECT trips.sink_json(sink) FROM trips.sinks AS sink ORDER BY id)))
$$;
