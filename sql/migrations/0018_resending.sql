-- How far the drivers' states have been resent since Redis last began an epoch.
ALTER TABLE trips.geo_watch
    ADD first_version     bigint NOT NULL DEFAULT 0, -- no state that was sent before then has so high a version
    ADD resending_through bigint; -- the last row of the outbox that belongs to it, until all those have gone

-- Nothing is known of how far an earlier version had come, so the next poll starts afresh.
UPDATE trips.geo_watch SET epoch = '';
