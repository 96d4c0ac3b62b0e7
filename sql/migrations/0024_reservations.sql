-- Drivers who are reserved for bookings, drivers who are going home, pairs who are kept apart, and what the matcher
-- weighs of each driver.
ALTER TABLE trips.trips ADD reserved_driver_id text COLLATE "C";
COMMENT ON COLUMN trips.trips.reserved_driver_id IS 'The driver who holds a booking, until somebody accepts it. It stays on one that ends before that, so that they can see how it ended.';
COMMENT ON COLUMN trips.trips.ready_at IS 'When a delivery''s food is ready, or the time for which a ride is booked.';
CREATE INDEX reserved_bookings ON trips.trips (reserved_driver_id, ready_at, id)
    WHERE reserved_driver_id IS NOT NULL AND trips.is_open(status);
CREATE INDEX unreserved_bookings ON trips.trips (city, ready_at, id)
    WHERE status = 'scheduled' AND product = 'ride' AND reserved_driver_id IS NULL;
CREATE INDEX reservations_by_driver ON trips.events (driver_id) WHERE action = 'reserve';

INSERT INTO trips.rules (action, actor, from_status, to_status) VALUES
    ('reserve',   'driver',   'scheduled', 'scheduled'),
    ('reserve',   'operator', 'scheduled', 'scheduled'),
    ('unreserve', 'driver',   'scheduled', 'scheduled'),
    ('unreserve', 'driver',   'searching', 'searching'),
    ('unreserve', 'operator', 'scheduled', 'scheduled'),
    ('unreserve', 'operator', 'searching', 'searching'),
    ('unreserve', 'timer',    'scheduled', 'scheduled'),
    ('unreserve', 'timer',    'searching', 'searching');

ALTER TABLE trips.drivers
    ADD idle_since timestamptz NOT NULL DEFAULT now(),
    ADD home       jsonb,
    ADD home_until timestamptz;
COMMENT ON COLUMN trips.drivers.idle_since IS 'When they last finished a trip or came online.';
COMMENT ON COLUMN trips.drivers.home IS 'The {lat, lon} towards which they want trips, until home_until. Only they may see it.';
CREATE INDEX homes_by_expiry ON trips.drivers (home_until) WHERE home_until IS NOT NULL;

CREATE TABLE trips.answer_records (
    driver_id   text COLLATE "C" PRIMARY KEY,
    offers      double precision NOT NULL,
    accepted    double precision NOT NULL,
    answer_s    double precision NOT NULL,
    answered_at timestamptz NOT NULL
) WITH (fillfactor = 70);
COMMENT ON TABLE trips.answer_records IS 'How each driver has answered exclusive offers, as sums in which older answers weigh less. They are kept apart from trips.drivers, which a decline and an expiry do not lock.';
COMMENT ON COLUMN trips.answer_records.answered_at IS 'The time of the last answer, from which the sums fade.';

CREATE TABLE trips.separations (
    rider_id  text COLLATE "C",
    driver_id text COLLATE "C",
    rated_by  text CHECK (rated_by IN ('rider', 'driver')),
    PRIMARY KEY (rider_id, driver_id, rated_by)
);
CREATE INDEX separations_by_driver ON trips.separations (driver_id);
COMMENT ON TABLE trips.separations IS 'Riders and drivers who are not matched again, because one gave the other 1 or 2 stars.';

INSERT INTO trips.separations
SELECT DISTINCT rider_id, driver_id, given_by FROM trips.ratings JOIN trips.trips ON id = trip_id
WHERE stars <= 2 AND rider_id NOT LIKE 'erased-%' AND driver_id NOT LIKE 'erased-%';
