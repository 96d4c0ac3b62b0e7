-- Removes a sink. What awaited it is never sent, and trips.sinks_tend() counts it as lost.
CREATE OR REPLACE FUNCTION trips.sink_delete(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM trips.sinks WHERE id = flagfall.as_id(command ->> 'id');
    RETURN flagfall.answer(CASE WHEN FOUND THEN 'ok' ELSE 'not_found' END);
END
$$;
