-- A zone as it is stored, for an edit to start from.
CREATE OR REPLACE FUNCTION geo.zone_read(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    stored record;
BEGIN
    IF NOT EXISTS (SELECT FROM geo.cities WHERE id = command ->> 'id') THEN
        RETURN flagfall.refuse('not_found', 'There is no such city.');
    END IF;
    SELECT revision, settings INTO stored FROM geo.zones WHERE city = command ->> 'id' AND id = command ->> 'zone';
    RETURN geo.edit_basis(command, stored.revision, stored.settings);
END
$$;
