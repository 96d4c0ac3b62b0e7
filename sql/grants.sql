-- What each daemon's role may do. Every migration ends with this, so new tables are covered and
-- stray grants to these roles are undone. A role that does not exist is passed over.
DO $$
DECLARE
    daemon record;
BEGIN
    REVOKE ALL ON ALL FUNCTIONS IN SCHEMA flagfall, geo, trips, market FROM PUBLIC;
    FOR daemon IN
        SELECT * FROM (VALUES ('flagfall_geo', 'geo'), ('flagfall_trip', 'trips'), ('flagfall_dispatch', NULL),
                              ('flagfall_market', 'market')) AS daemons (role, schema)
        WHERE to_regrole(role) IS NOT NULL
    LOOP
        EXECUTE format('REVOKE ALL ON SCHEMA %2$s FROM %1$I;
                        REVOKE ALL ON ALL TABLES IN SCHEMA %2$s FROM %1$I;
                        REVOKE ALL ON ALL SEQUENCES IN SCHEMA %2$s FROM %1$I;
                        REVOKE ALL ON ALL FUNCTIONS IN SCHEMA %2$s FROM %1$I;
                        GRANT USAGE ON SCHEMA flagfall TO %1$I;
                        GRANT SELECT ON flagfall.migrations, flagfall.functions TO %1$I;
                        GRANT EXECUTE ON FUNCTION flagfall.answer, flagfall.schema_version,
                                                  flagfall.suspended_people, flagfall.audit_begin,
                                                  flagfall.audit_end TO %1$I',
                       daemon.role, 'flagfall, geo, trips, market');
        CONTINUE WHEN daemon.schema IS NULL;
        -- The shared functions run with their caller's rights, but for the few that say otherwise.
        EXECUTE format('GRANT USAGE ON SCHEMA %2$I TO %1$I;
                        GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA %2$I TO %1$I;
                        GRANT USAGE, SELECT, UPDATE ON ALL SEQUENCES IN SCHEMA %2$I TO %1$I;
                        GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA flagfall, %2$I TO %1$I;
                        REVOKE INSERT, UPDATE, DELETE ON trips.rules FROM %1$I;
                        REVOKE INSERT, UPDATE, DELETE ON trips.audit FROM %1$I;
                        REVOKE UPDATE, DELETE ON market.ledger FROM %1$I', daemon.role, daemon.schema);
        IF daemon.schema = 'market' THEN
            -- For erasure. A trigger allows nothing else.
            EXECUTE format('GRANT UPDATE (actor_id) ON market.ledger TO %I', daemon.role);
        END IF;
    END LOOP;
END
$$;
