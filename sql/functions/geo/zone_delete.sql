-- Removes a zone, and its queue.
CREATE OR REPLACE FUNCTION geo.zone_delete(zone jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
BEGIN
    PERFORM geo.zones_changed(zone ->> 'id');
    DELETE FROM geo.zones WHERE city = zone ->> 'id' AND id = zone ->> 'zone';
    RETURN flagfall.answer(CASE WHEN FOUND THEN 'ok' ELSE 'not_found' END);
END
$$;
