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

-- These now take other arguments.
DROP FUNCTION IF EXISTS trips.cancellation_is_charged, trips.timer_apply, trips.trail_span;
