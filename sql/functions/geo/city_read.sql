-- A city as it is stored, for an edit to start from.
CREATE OR REPLACE FUNCTION geo.city_read(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    stored record;
BEGIN
    SELECT revision, settings INTO stored FROM geo.cities WHERE id = command ->> 'id';
    RETURN geo.edit_basis(command, stored.revision, stored.settings);
END
$$;
