-- Takes a person's id out of the audit trail, which trip-svc can change in no other way.
CREATE OR REPLACE FUNCTION trips.audit_erase(person text, alias text)
RETURNS void LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    UPDATE trips.audit SET operator_id = alias WHERE operator_id = person;
    UPDATE trips.audit
    SET person_id = alias, body = NULL, path = regexp_replace(path, '^(/v1/(suspensions|people)/)[^/]+', '\1-')
    WHERE person_id = person;
$$;
