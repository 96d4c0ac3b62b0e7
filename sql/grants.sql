-- What each daemon's role may do. `flagfall migrate` always ends with this, so new tables are covered and stray
-- grants to these roles are undone. A role that does not exist is passed over.
--
-- A role may read every table of its own schema, and append to it. It may change or delete rows only where the list
-- below says so, which leaves a new table append-only until it is listed.
DO $$
DECLARE
    schemas text := (SELECT 'flagfall, ' || string_agg(quote_ident(schema), ', ') FROM (@DAEMONS@) AS daemons (role, schema));
    daemon  record;
    own     record;
BEGIN
    EXECUTE format('REVOKE ALL ON ALL FUNCTIONS IN SCHEMA %s FROM PUBLIC', schemas);
    FOR daemon IN SELECT * FROM (@DAEMONS@) AS daemons (role, schema) WHERE to_regrole(role) IS NOT NULL LOOP
        -- Every daemon checks the schema's version, follows suspensions, and audits operators.
        EXECUTE format('REVOKE ALL ON SCHEMA %2$s FROM %1$I;
                        REVOKE ALL ON ALL TABLES IN SCHEMA %2$s FROM %1$I;
                        REVOKE ALL ON ALL SEQUENCES IN SCHEMA %2$s FROM %1$I;
                        REVOKE ALL ON ALL FUNCTIONS IN SCHEMA %2$s FROM %1$I;
                        GRANT USAGE ON SCHEMA flagfall TO %1$I;
                        GRANT SELECT ON flagfall.migrations, flagfall.functions TO %1$I;
                        GRANT EXECUTE ON FUNCTION flagfall.answer, flagfall.schema_version,
                                                  flagfall.suspended_people, flagfall.audit_begin,
                                                  flagfall.audit_end TO %1$I', daemon.role, schemas);
        IF daemon.role = 'flagfall_dispatch' THEN
            GRANT EXECUTE ON FUNCTION flagfall.map_list, flagfall.map_slice TO flagfall_dispatch;
        END IF;
        CONTINUE WHEN daemon.schema IS NULL;

        -- The shared functions run with their caller's rights, except the few that are SECURITY DEFINER.
        EXECUTE format('GRANT USAGE ON SCHEMA %2$I TO %1$I;
                        GRANT SELECT ON ALL TABLES IN SCHEMA %2$I TO %1$I;
                        GRANT USAGE, SELECT, UPDATE ON ALL SEQUENCES IN SCHEMA %2$I TO %1$I;
                        GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA flagfall, %2$I TO %1$I', daemon.role, daemon.schema);

        FOR own IN
            SELECT oid::regclass AS name, coalesce(listed.rights, 'INSERT') AS rights
            FROM pg_class LEFT JOIN (VALUES
                -- Tables that the daemon only reads. Migrations write the rules, and SECURITY DEFINER functions the audit.
                ('trips.rules',             'SELECT'),
                ('trips.audit',             'SELECT'),

                -- Records of what happened. Erasure may clear or rename what is personal in them, and no more.
                ('geo.trails',              'INSERT, UPDATE (fixes), DELETE'),
                ('trips.events',            'INSERT, UPDATE (actor_id, driver_id, reason)'),
                ('trips.ratings',           'INSERT, UPDATE (comment)'),
                ('market.ledger',           'INSERT, UPDATE (actor_id)'),
                -- A bid is also made void when its bidder is suspended.
                ('market.bids',             'INSERT, UPDATE (bidder_id, is_void)'),

                -- Stored replies. The job that forgets old ones locks them first, for which PostgreSQL asks the right
                -- to update some column. market-svc adds the provider's page to a reply that it has stored.
                ('OWNER.idempotency_keys',  'INSERT, UPDATE (created_at), DELETE'),
                ('market.idempotency_keys', 'INSERT, UPDATE (body), DELETE'),

                -- Rows that come and go, but never change.
                ('geo.queue_entries',       'INSERT, DELETE'),
                ('geo.trackers',            'INSERT, DELETE'),
                ('trips.separations',       'INSERT, DELETE'),

                -- `flagfall map import` adds these rows, as the database's owner.
                ('map.maps',                'DELETE'),
                ('map.learning',            'UPDATE'),

                -- Rows that change, but are never deleted.
                ('geo.removed_cities',      'INSERT, UPDATE'),
                ('trips.alarms',            'INSERT, UPDATE'),
                ('trips.geo_watch',         'UPDATE'),
                ('trips.leases',            'INSERT, UPDATE'),
                ('trips.losses',            'INSERT, UPDATE'),
                ('trips.offers',            'INSERT, UPDATE'),
                ('trips.settlements',       'INSERT, UPDATE'),
                ('trips.trips',             'INSERT, UPDATE'),
                ('trips.vouchers',          'INSERT, UPDATE'),
                ('market.auctions',         'INSERT, UPDATE'),
                ('market.passes',           'INSERT, UPDATE'),
                ('market.payments',         'INSERT, UPDATE'),
                ('market.provider_refunds', 'INSERT, UPDATE'),
                ('market.sales',            'INSERT, UPDATE'),
                ('market.ticket_types',     'INSERT, UPDATE'),

                -- Rows that change and are deleted. Only flagfall.event_publish() adds deliveries.
                ('geo.cities',              'INSERT, UPDATE, DELETE'),
                ('geo.tracker_alarms',      'INSERT, UPDATE, DELETE'),
                ('geo.zones',               'INSERT, UPDATE, DELETE'),
                ('map.layers',              'INSERT, UPDATE, DELETE'),
                ('trips.answer_records',    'INSERT, UPDATE, DELETE'),
                ('trips.deliveries',        'UPDATE, DELETE'),
                ('trips.drivers',           'INSERT, UPDATE, DELETE'),
                ('trips.outbox',            'INSERT, UPDATE, DELETE'),
                ('trips.recent_pickups',    'INSERT, UPDATE, DELETE'),
                ('trips.reputations',       'INSERT, UPDATE, DELETE'),
                ('trips.sinks',             'INSERT, UPDATE, DELETE'),
                ('trips.suspensions',       'INSERT, UPDATE, DELETE'),
                ('market.erasures',         'INSERT, UPDATE, DELETE'),
                ('market.orders',           'INSERT, UPDATE, DELETE'),
                ('market.outbox',           'INSERT, UPDATE, DELETE')
            ) AS listed (name, rights) ON listed.name IN (daemon.schema || '.' || relname, 'OWNER.' || relname)
            -- A partition is written through its parent, whose rights are the ones that count.
            WHERE relnamespace = daemon.schema::regnamespace AND relkind IN ('r', 'p') AND NOT relispartition
        LOOP
            EXECUTE format('GRANT %s ON %s TO %I', own.rights, own.name, daemon.role);
        END LOOP;
    END LOOP;
END
$$;
