-- Rounds leave out a search that is not yet due, until this time.
ALTER TABLE trips.trips ADD paused_until timestamptz;

-- The time is in the index, so that a round passes over paused searches without reading their rows.
CREATE INDEX searches_by_age ON trips.trips (id, coalesce(paused_until, '-infinity')) WHERE status = 'searching';
