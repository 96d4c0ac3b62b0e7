-- trip-svc's tables. Locks are taken in one order: idempotency key, trip, driver, offers by id.
CREATE SCHEMA trips;

-- Every way in which a trip's status can change.
CREATE TABLE trips.rules (
    action      text NOT NULL,
    actor       text NOT NULL,
    from_status text NOT NULL,
    to_status   text NOT NULL,
    wait        text, -- the dispatch setting for how long from_status must have lasted
    PRIMARY KEY (action, actor, from_status)
);

INSERT INTO trips.rules VALUES
    ('accept',   'driver',   'searching',   'accepted',    NULL),
    ('assign',   'operator', 'searching',   'accepted',    NULL),
    ('expire',   'timer',    'searching',   'expired',     NULL),
    ('arrive',   'driver',   'accepted',    'arrived',     NULL),
    ('cancel',   'driver',   'accepted',    'searching',   NULL),
    ('cancel',   'driver',   'arrived',     'searching',   NULL),
    ('unassign', 'operator', 'accepted',    'searching',   NULL),
    ('unassign', 'operator', 'arrived',     'searching',   NULL),
    ('unassign', 'timer',    'accepted',    'searching',   NULL),
    ('unassign', 'timer',    'arrived',     'searching',   NULL),
    ('start',    'driver',   'arrived',     'in_progress', NULL),
    ('complete', 'driver',   'in_progress', 'completed',   NULL),
    ('complete', 'operator', 'in_progress', 'completed',   NULL),
    ('cancel',   'rider',    'searching',   'canceled',    NULL),
    ('cancel',   'rider',    'accepted',    'canceled',    NULL),
    ('cancel',   'rider',    'arrived',     'canceled',    NULL),
    ('cancel',   'operator', 'searching',   'canceled',    NULL),
    ('cancel',   'operator', 'accepted',    'canceled',    NULL),
    ('cancel',   'operator', 'arrived',     'canceled',    NULL),
    ('cancel',   'operator', 'in_progress', 'canceled',    NULL),
    ('no_show',  'driver',   'arrived',     'canceled',    'no_show_s');

-- These two are in index predicates, so they belong to the migration.
CREATE FUNCTION trips.has_driver(status text) RETURNS boolean IMMUTABLE
RETURN status IN ('accepted', 'arrived', 'in_progress');

CREATE FUNCTION trips.is_under_way(status text) RETURNS boolean IMMUTABLE
RETURN status IN ('searching', 'accepted', 'arrived', 'in_progress');

-- A driver has a row from the first offer or setting. Until then the defaults hold.
CREATE TABLE trips.drivers (
    id            text COLLATE "C" PRIMARY KEY,
    online        boolean NOT NULL DEFAULT true,
    vehicle       jsonb, -- NULL for the default car
    stops         jsonb NOT NULL DEFAULT '[]', -- in order: {trip_id, kind, lat, lon}
    stops_version bigint NOT NULL DEFAULT 0
) WITH (fillfactor = 70);

CREATE TABLE trips.trips (
    id           uuid PRIMARY KEY,
    status       text NOT NULL,
    version      integer NOT NULL,
    rider_id     text COLLATE "C" NOT NULL,
    driver_id    text COLLATE "C",
    vehicle      jsonb, -- the driver's, on accepting
    city         text COLLATE "C" NOT NULL,
    ride         jsonb NOT NULL, -- what was booked: places, needs, fare. It never changes.
    dispatch     jsonb NOT NULL, -- the city's dispatch settings, on booking
    created_at   timestamptz NOT NULL,
    status_since timestamptz NOT NULL,
    deadline_at  timestamptz, -- the search's end, or the next look at whether the driver is silent
    heard_at     timestamptz  -- from the driver, as of that look
);
CREATE UNIQUE INDEX one_ride_per_rider ON trips.trips (rider_id) WHERE trips.is_under_way(status);
CREATE UNIQUE INDEX one_trip_per_driver ON trips.trips (driver_id) WHERE trips.has_driver(status);
CREATE INDEX trips_by_deadline ON trips.trips (deadline_at) WHERE deadline_at IS NOT NULL;
CREATE INDEX trips_by_status ON trips.trips (status, id);
CREATE INDEX trips_by_rider ON trips.trips (rider_id, id);
CREATE INDEX trips_by_driver ON trips.trips (driver_id, id) WHERE driver_id IS NOT NULL;

CREATE TABLE trips.events (
    trip_id   uuid NOT NULL,
    version   integer NOT NULL,
    at        timestamptz NOT NULL,
    status    text NOT NULL,
    action    text NOT NULL,
    actor     text NOT NULL,
    actor_id  text COLLATE "C",
    driver_id text COLLATE "C", -- who took the trip, had it, or gave it up
    reason    text,
    PRIMARY KEY (trip_id, version)
);

CREATE TABLE trips.offers (
    id         uuid PRIMARY KEY,
    trip_id    uuid NOT NULL REFERENCES trips.trips,
    driver_id  text COLLATE "C" NOT NULL REFERENCES trips.drivers,
    status     text NOT NULL CHECK (status IN ('pending', 'accepted', 'declined', 'expired', 'withdrawn')),
    refusal    text, -- what an answer is told once the offer is not pending
    exclusive  boolean NOT NULL, -- a direct offer, beside which the driver holds no other
    distance_m integer NOT NULL, -- from the driver to the pickup
    created_at timestamptz NOT NULL,
    expires_at timestamptz NOT NULL,
    CHECK ((status = 'pending') = (refusal IS NULL))
);
CREATE INDEX offers_by_trip ON trips.offers (trip_id);
CREATE UNIQUE INDEX pending_offers_by_driver ON trips.offers (driver_id, trip_id) WHERE status = 'pending';
CREATE INDEX pending_offers_by_expiry ON trips.offers (expires_at) WHERE status = 'pending';

-- Drivers whose state geo-svc has yet to hear. A row commits with the change that it stands for.
CREATE TABLE trips.outbox (
    can_wait      boolean NOT NULL DEFAULT false,
    id            bigint GENERATED ALWAYS AS IDENTITY,
    driver_id     text COLLATE "C" NOT NULL,
    claimed_until timestamptz NOT NULL DEFAULT '-infinity',
    PRIMARY KEY (can_wait, id)
) WITH (fillfactor = 50, autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000);

CREATE SEQUENCE trips.state_versions;

-- What is known of geo-svc and its Redis.
CREATE TABLE trips.geo_watch (
    only_row        boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    epoch           text NOT NULL,
    listening_since timestamptz NOT NULL, -- without a break, in this epoch
    polled_at       timestamptz NOT NULL
);
INSERT INTO trips.geo_watch VALUES (true, '', now(), now());

-- Which copy of dispatch-svc matches each city.
CREATE TABLE trips.leases (
    city       text COLLATE "C" PRIMARY KEY,
    holder     text NOT NULL,
    expires_at timestamptz NOT NULL
);

CREATE TABLE trips.suspensions (
    person_id    text COLLATE "C" PRIMARY KEY,
    serial       bigint GENERATED ALWAYS AS IDENTITY,
    reason       text,
    suspended_by text NOT NULL,
    suspended_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE trips.idempotency_keys (
    caller      text COLLATE "C" NOT NULL, -- role and id
    key         text COLLATE "C" NOT NULL,
    fingerprint text NOT NULL,
    outcome     text NOT NULL,
    body        jsonb,
    created_at  timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (caller, key)
);
CREATE INDEX idempotency_keys_by_age ON trips.idempotency_keys (created_at);
