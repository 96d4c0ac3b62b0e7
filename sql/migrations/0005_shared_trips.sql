-- Pooled rides, deliveries, and what dispatch knows of recent demand.

CREATE FUNCTION trips.is_open(status text) RETURNS boolean IMMUTABLE
RETURN status IN ('ordered', 'scheduled', 'searching', 'accepted', 'arrived', 'in_progress');

ALTER TABLE trips.trips
    ADD product     text NOT NULL DEFAULT 'ride',
    ADD merchant_id text COLLATE "C",
    ADD ready_at    timestamptz, -- of the food
    ADD pickup_by   timestamptz, -- these two are promises, which no later trip may break
    ADD dropoff_by  timestamptz,
    ADD code        text,        -- which the rider knows, and the driver must give
    ADD wrong_codes text[];

-- Trips that may stand side by side differ in the second column. The rest collide.
DROP INDEX trips.one_ride_per_rider, trips.one_trip_per_driver;
CREATE UNIQUE INDEX one_ride_per_rider ON trips.trips (
    rider_id, (CASE WHEN product = 'delivery' OR status = 'scheduled' THEN id END)
) NULLS NOT DISTINCT WHERE trips.is_open(status);
CREATE UNIQUE INDEX one_ride_per_driver ON trips.trips (
    driver_id, (CASE WHEN product <> 'ride' THEN id END)
) NULLS NOT DISTINCT WHERE trips.has_driver(status);

CREATE INDEX trips_by_merchant ON trips.trips (merchant_id, id) WHERE merchant_id IS NOT NULL;
CREATE INDEX open_trips_by_merchant ON trips.trips (merchant_id, id)
WHERE merchant_id IS NOT NULL AND trips.is_open(status);
CREATE INDEX trips_in_progress_by_city ON trips.trips (city) WHERE status = 'in_progress';

ALTER TABLE trips.rules ADD code_for text[]; -- the products for which the step needs the trip's code
UPDATE trips.rules SET code_for = '{delivery}' WHERE action = 'complete' AND actor = 'driver';
INSERT INTO trips.rules VALUES
    ('confirm', 'merchant', 'ordered',   'scheduled'),
    ('confirm', 'operator', 'ordered',   'scheduled'),
    ('refuse',  'merchant', 'ordered',   'canceled'),
    ('expire',  'timer',    'ordered',   'expired'),
    ('release', 'timer',    'scheduled', 'searching'),
    ('cancel',  'rider',    'ordered',   'canceled'),
    ('cancel',  'rider',    'scheduled', 'canceled'),
    ('cancel',  'operator', 'ordered',   'canceled'),
    ('cancel',  'operator', 'scheduled', 'canceled'),
    ('cancel',  'merchant', 'scheduled', 'canceled'),
    ('cancel',  'merchant', 'searching', 'canceled'),
    ('cancel',  'merchant', 'accepted',  'canceled'),
    ('cancel',  'merchant', 'arrived',   'canceled');

ALTER TABLE trips.offers
    ADD match         jsonb,  -- why this driver
    ADD stops         jsonb,  -- to a driver who has stops: the list that accepting would make,
    ADD stops_version bigint; -- and the version of the list that it was made from
ALTER TABLE trips.events ADD match jsonb;

-- A rider counts once, so that booking over and over cannot raise prices or draw cars.
CREATE TABLE trips.recent_pickups (
    city     text COLLATE "C" NOT NULL,
    rider_id text COLLATE "C" NOT NULL,
    at       timestamptz NOT NULL,
    lat      float8 NOT NULL,
    lon      float8 NOT NULL,
    PRIMARY KEY (city, rider_id)
);
CREATE INDEX recent_pickups_by_age ON trips.recent_pickups (at);

-- These now take other arguments, or return other columns.
DROP FUNCTION IF EXISTS trips.driver_refusal, trips.offers_close, trips.stops_follow, trips.trip_deadline,
    trips.trip_json, trips.trip_move, trips.driver_work;
