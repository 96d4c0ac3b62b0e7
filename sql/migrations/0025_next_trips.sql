-- Next trips: a driver with a ride in progress may hold one more, and dispatch-svc reviews the trips that are held.
ALTER TABLE trips.trips ADD follows_id uuid, ADD pickup_expected_at timestamptz;
ALTER TABLE trips.events ADD follows_id uuid;
COMMENT ON COLUMN trips.trips.follows_id IS 'The ride that its driver had in progress on accepting it. It stays when that ride ends, so that the end need not lock this trip.';
COMMENT ON COLUMN trips.trips.pickup_expected_at IS 'When the driver of an accepted next trip or booking should arrive, as of the last review.';
COMMENT ON COLUMN trips.trips.paused_until IS 'Matching rounds leave out a search that is not yet due, or a held trip that has been reviewed, until this time.';
COMMENT ON COLUMN trips.events.follows_id IS 'On the acceptance of a next trip, the ride that the driver had in progress.';

DROP INDEX trips.one_ride_per_driver;
CREATE UNIQUE INDEX one_ride_per_driver ON trips.trips (
    driver_id, (CASE WHEN product <> 'ride' THEN id END), (status = 'accepted')) NULLS NOT DISTINCT
    WHERE trips.has_driver(status);
COMMENT ON INDEX trips.one_ride_per_driver IS 'Of unshared rides, a driver has one that is accepted, and one that is further on. Shared trips differ in the second column.';

CREATE INDEX held_trips_by_review ON trips.trips (coalesce(paused_until, '-infinity'))
    WHERE (status = 'accepted' AND product = 'ride' AND (follows_id IS NOT NULL OR ready_at IS NOT NULL)) IS TRUE;
COMMENT ON INDEX trips.held_trips_by_review IS 'A query that has this same IS TRUE cannot be planned on trips_by_status, which would read every accepted trip.';

-- The API shows a missing setting as its default, so the revision stays.
UPDATE geo.cities SET settings = jsonb_set(
    settings, '{dispatch}', '{"next_trip_s": 120, "planning_s": 180, "boarding_s": 30}' || coalesce(settings -> 'dispatch', '{}'));

-- A trip keeps the settings that it was booked under, and there were no next trips then.
UPDATE trips.trips SET dispatch = '{"next_trip_s": 0, "planning_s": 0, "boarding_s": 0}' || dispatch WHERE trips.is_open(status);
