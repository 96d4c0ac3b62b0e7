-- Steps that are checked against where the car is, fares that wait for their trail, and deliveries
-- that nobody takes in.
INSERT INTO trips.rules VALUES
    ('arrive',        'operator', 'accepted',    'arrived',     NULL),
    ('start',         'operator', 'arrived',     'in_progress', NULL),
    ('no_show',       'operator', 'arrived',     'canceled',    'no_show_s'),
    ('undeliverable', 'driver',   'in_progress', 'canceled',    NULL),
    ('undeliverable', 'operator', 'in_progress', 'canceled',    NULL),
    ('settle',        'timer',    'completed',   'completed',   NULL),
    ('cancel',        'timer',    'ordered',     'canceled',    NULL),
    ('cancel',        'timer',    'scheduled',   'canceled',    NULL),
    ('cancel',        'timer',    'searching',   'canceled',    NULL);

-- The surcharges of trips under way do not say which end they belong to, so they are paid as they were quoted.
UPDATE trips.trips SET billing = billing || '{"surcharges_are_fixed": true}'
WHERE trips.is_open(status) AND billing -> 'surcharges' <> '[]';

-- A caller has no id that an operator could know, so their trips are found by name or number.
CREATE INDEX trips_by_passenger_name ON trips.trips (lower(ride #>> '{passenger,name}')) WHERE ride ? 'passenger';
CREATE INDEX trips_by_passenger_phone ON trips.trips (regexp_replace(ride #>> '{passenger,phone}', '\D', '', 'g'))
WHERE ride ? 'passenger';

-- These now take other arguments.
DROP FUNCTION IF EXISTS trips.cancellation_is_charged, trips.timer_apply, trips.trail_span;
