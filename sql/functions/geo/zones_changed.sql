-- Gives a city's zones a new revision, or NULL if there is no such city. No other change to any
-- zone or queue can begin until the transaction ends, so revisions rise in the order of commits.
CREATE OR REPLACE FUNCTION geo.zones_changed(city text) RETURNS bigint LANGUAGE sql AS $$
    SELECT pg_advisory_xact_lock(hashtext('geo.zones'));
    UPDATE geo.cities SET zones_revision = nextval('geo.revisions') WHERE id = city RETURNING zones_revision
$$;
