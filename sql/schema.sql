-- The whole schema, as the migrations leave it. This file is for reading: nothing runs it.
-- To change the schema, add a migration, and then run: sql/make-schema.py >sql/schema.sql
-- The comments come from COMMENT ON. Functions are in sql/functions, rights in sql/grants.sql.

------------------------------------------------------------------------------------------------------------------------
-- What every daemon shares: the record of migrations, and the few functions that reach across schemas.
CREATE SCHEMA flagfall;

-- What every function that a daemon calls returns.
CREATE TYPE flagfall.result AS (
    outcome text, -- ok, created, or a code from common/api/problem.h.
    body    jsonb, -- The reply for the client. A refusal may have a detail.
    notes   jsonb -- For the daemon alone.
);

-- One row, with the digest of the functions that flagfall migrate last applied.
CREATE TABLE flagfall.functions (
    only_row boolean NOT NULL DEFAULT true,
    digest   text NOT NULL,
    PRIMARY KEY (only_row),
    CHECK (only_row)
);

-- The migrations that have been applied, by name.
CREATE TABLE flagfall.migrations (
    name       text NOT NULL,
    applied_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (name)
);


------------------------------------------------------------------------------------------------------------------------
-- Owned by geo-svc: cities, zones, queues, trails and trackers. Where drivers are now is in Redis.
CREATE SCHEMA geo;

-- Numbers every change to a city, a zone or a queue, so that each copy of geo-svc can ask what is new.
CREATE SEQUENCE geo.revisions;

-- The cities that are served.
CREATE TABLE geo.cities (
    id             text COLLATE "C" NOT NULL,
    revision       bigint NOT NULL,
    settings       jsonb NOT NULL, -- Its name, currency, time zone, tariffs and rules of dispatch.
    shape          bytea NOT NULL, -- The repaired boundary, as S2 encodes a polygon.
    zones_revision bigint NOT NULL DEFAULT nextval('geo.revisions'), -- Rises when any of its zones changes.
    PRIMARY KEY (id)
);

-- geo-svc's stored replies, as in trips.idempotency_keys.
CREATE TABLE geo.idempotency_keys (
    caller      text COLLATE "C" NOT NULL,
    key         text COLLATE "C" NOT NULL,
    fingerprint text NOT NULL,
    outcome     text NOT NULL,
    body        jsonb,
    created_at  timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (caller, key)
);
CREATE INDEX idempotency_keys_created_at_idx ON geo.idempotency_keys (created_at);

-- The drivers who are waiting in a zone's queue, which goes by joined_at.
CREATE TABLE geo.queue_entries (
    city      text COLLATE "C" NOT NULL,
    zone      text COLLATE "C" NOT NULL,
    driver_id text COLLATE "C" NOT NULL,
    joined_at timestamptz NOT NULL,
    PRIMARY KEY (city, zone, driver_id),
    FOREIGN KEY (city, zone) REFERENCES geo.zones(city, id) ON DELETE CASCADE
);
CREATE INDEX queue_entries_by_driver ON geo.queue_entries (driver_id);

-- The time zones of deleted cities. Their trips outlast them, and statements still go by the local clock.
CREATE TABLE geo.removed_cities (
    id       text COLLATE "C" NOT NULL,
    timezone text NOT NULL,
    PRIMARY KEY (id)
);

-- SOS messages from trackers, until trip-svc collects them. A driver has one row, so that a flood from one phone cannot
-- hold up anybody else's.
CREATE TABLE geo.tracker_alarms (
    driver_id text COLLATE "C" NOT NULL,
    id        uuid, -- The id of the latest press. NULL once trip-svc has it.
    place     jsonb, -- {position, position_at, city}, if a press gave a position.
    digests   text[] NOT NULL, -- Digests of the latest messages, by which one that is sent again is known.
    PRIMARY KEY (driver_id)
);
CREATE INDEX uncollected_alarms ON geo.tracker_alarms (id) WHERE id IS NOT NULL;

-- Tracker apps on phones, which report for a driver. Deleting a row revokes the tracker.
CREATE TABLE geo.trackers (
    id         uuid NOT NULL,
    driver_id  text COLLATE "C" NOT NULL,
    digest     text COLLATE "C" NOT NULL, -- The SHA-256 of the secret in its address.
    created_at timestamptz NOT NULL,
    PRIMARY KEY (id),
    UNIQUE (digest)
);
CREATE INDEX trackers_by_driver ON geo.trackers (driver_id, id);

-- The fixes of drivers who had a trip, unsorted and unfiltered. geo-svc makes a partition for each day, and drops it
-- when its time is up.
CREATE TABLE geo.trails (
    stored_at timestamptz NOT NULL,
    driver_id text COLLATE "C" NOT NULL,
    fixes     bytea NOT NULL -- Several fixes, packed into bytes.
) PARTITION BY RANGE (stored_at);
CREATE INDEX trails_by_driver ON geo.trails (driver_id, stored_at);

-- Airports, ranks and other areas of a city that have terms of their own.
CREATE TABLE geo.zones (
    city          text COLLATE "C" NOT NULL,
    id            text COLLATE "C" NOT NULL,
    revision      bigint NOT NULL,
    queue_version bigint, -- Rises when its queue changes. NULL unless it has a queue.
    settings      jsonb NOT NULL,
    shape         bytea NOT NULL, -- The boundary, as S2 encodes a polygon.
    PRIMARY KEY (city, id),
    FOREIGN KEY (city) REFERENCES geo.cities(id) ON DELETE CASCADE
);
CREATE INDEX zones_by_queue_version ON geo.zones (queue_version) WHERE queue_version IS NOT NULL;


------------------------------------------------------------------------------------------------------------------------
-- Owned by trip-svc: trips and all that belongs to them. Locks are taken in one order: idempotency key, trip, driver,
-- offers by id.
CREATE SCHEMA trips;

-- One part of a fare. Like all money, the amount is in the currency's minor unit.
CREATE TYPE trips.fare_line AS (
    kind   text,
    name   text, -- Only a surcharge has a name.
    amount bigint
);

-- The decision on one command: its answer and, unless that is a refusal or a repeat, the rows to write.
CREATE TYPE trips.verdict AS (
    result flagfall.result,
    trip   trips.trips,
    event  trips.events
);

-- Orders the drivers' states that are sent to geo-svc, so that an older one never replaces a newer.
CREATE SEQUENCE trips.state_versions;

-- SOS alarms. A person has one open alarm for a trip, and further presses add to it.
CREATE TABLE trips.alarms (
    id                uuid NOT NULL,
    version           integer NOT NULL DEFAULT 1,
    trip_id           uuid, -- NULL for an alarm that was raised outside any trip.
    raised_by         text NOT NULL,
    person_id         text COLLATE "C" NOT NULL,
    position          jsonb,
    note              text,
    created_at        timestamptz NOT NULL DEFAULT now(),
    closed_at         timestamptz,
    closed_by         text COLLATE "C",
    resolution        text,
    city              text COLLATE "C",
    position_source   text,
    position_at       timestamptz,
    needs_placing     boolean NOT NULL DEFAULT false, -- geo-svc has yet to give the car's position, or the city.
    unannounced_since timestamptz, -- In a flood of presses, the oldest change that no event has told of.
    PRIMARY KEY (id),
    FOREIGN KEY (trip_id) REFERENCES trips.trips(id),
    CHECK (position_source IN ('sender', 'car')),
    CHECK (raised_by IN ('rider', 'driver'))
);
CREATE UNIQUE INDEX open_alarms ON trips.alarms (trip_id, raised_by, person_id) NULLS NOT DISTINCT
    WHERE closed_at IS NULL;
CREATE INDEX alarms_by_person ON trips.alarms (person_id, id);
CREATE INDEX alarms_by_trip ON trips.alarms (trip_id);
CREATE TRIGGER announce AFTER UPDATE ON trips.alarms
    FOR EACH ROW WHEN (old.closed_at IS NULL) EXECUTE FUNCTION trips.alarm_announce();
CREATE TRIGGER announce_new AFTER INSERT ON trips.alarms FOR EACH ROW EXECUTE FUNCTION trips.alarm_announce();

-- How each driver has answered exclusive offers, as sums in which older answers weigh less. They are kept apart from
-- trips.drivers, which a decline and an expiry do not lock.
CREATE TABLE trips.answer_records (
    driver_id   text COLLATE "C" NOT NULL,
    offers      double precision NOT NULL,
    accepted    double precision NOT NULL,
    answer_s    double precision NOT NULL,
    answered_at timestamptz NOT NULL, -- The time of the last answer, from which the sums fade.
    PRIMARY KEY (driver_id)
) WITH (fillfactor=70);

-- What operators have asked for. Every daemon adds to it, but only through functions of the flagfall schema.
CREATE TABLE trips.audit (
    id          bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    at          timestamptz NOT NULL DEFAULT now(),
    operator_id text COLLATE "C" NOT NULL,
    method      text NOT NULL,
    path        text NOT NULL,
    body        jsonb,
    person_id   text COLLATE "C", -- The person whom the path or the body names.
    request_id  text NOT NULL,
    status      integer, -- NULL until there is a reply, and for good if the daemon died first.
    code        text,
    PRIMARY KEY (id)
);
CREATE INDEX audit_by_operator ON trips.audit (operator_id, id);
CREATE INDEX audit_by_person ON trips.audit (person_id) WHERE person_id IS NOT NULL;

-- The events that a sink has yet to take. A row commits with the change that it tells of.
CREATE TABLE trips.deliveries (
    id         bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    sink_id    uuid NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    due_at     timestamptz DEFAULT now(), -- The next attempt, or the end of a claim. NULL once it has been given up.
    attempts   integer NOT NULL DEFAULT 0,
    event_id   text COLLATE "C" NOT NULL,
    subject_id uuid NOT NULL,
    type       text NOT NULL,
    payload    text NOT NULL,
    error      text, -- Why the last attempt failed.
    PRIMARY KEY (id)
) WITH (autovacuum_vacuum_scale_factor=0.01);
CREATE INDEX alarm_deliveries ON trips.deliveries (sink_id, due_at, id) WHERE type LIKE 'sos.%';
CREATE INDEX deliveries_by_age ON trips.deliveries (created_at);
CREATE INDEX deliveries_by_subject ON trips.deliveries (subject_id);
CREATE INDEX deliveries_by_turn ON trips.deliveries (sink_id, due_at, id);
CREATE INDEX failed_deliveries ON trips.deliveries (sink_id, id) WHERE error IS NOT NULL;

-- A driver has a row from their first offer or setting. Until then the defaults hold.
CREATE TABLE trips.drivers (
    id            text COLLATE "C" NOT NULL,
    online        boolean NOT NULL DEFAULT true,
    vehicle       jsonb, -- NULL for the default car.
    stops         jsonb NOT NULL DEFAULT '[]', -- The stops ahead, in order: {trip_id, kind, lat, lon}.
    -- Rises when the stops change, which spoils any offer that was planned around the old ones.
    stops_version bigint NOT NULL DEFAULT 0,
    idle_since    timestamptz NOT NULL DEFAULT now(), -- When they last finished a trip or came online.
    home          jsonb, -- The {lat, lon} towards which they want trips, until home_until. Only they may see it.
    home_until    timestamptz,
    PRIMARY KEY (id)
) WITH (fillfactor=70);
CREATE INDEX homes_by_expiry ON trips.drivers (home_until) WHERE home_until IS NOT NULL;

-- The history of each trip, with a row for each step.
CREATE TABLE trips.events (
    trip_id    uuid NOT NULL,
    version    integer NOT NULL,
    at         timestamptz NOT NULL,
    status     text NOT NULL, -- The trip's status after the step.
    action     text NOT NULL,
    actor      text NOT NULL, -- The role that took the step, or "timer".
    actor_id   text COLLATE "C",
    driver_id  text COLLATE "C", -- The driver who took the trip, had it, or gave it up.
    reason     text,
    match      jsonb, -- Why this driver was chosen.
    follows_id uuid, -- On the acceptance of a next trip, the ride that the driver had in progress.
    PRIMARY KEY (trip_id, version)
);
CREATE INDEX acceptances_by_driver ON trips.events (driver_id) WHERE status = 'accepted';
CREATE INDEX events_by_operator ON trips.events (actor_id) WHERE actor = 'operator';
CREATE INDEX reservations_by_driver ON trips.events (driver_id) WHERE action = 'reserve';
CREATE TRIGGER announce AFTER INSERT ON trips.events
    REFERENCING NEW TABLE AS steps FOR EACH STATEMENT EXECUTE FUNCTION trips.trips_announce();

-- One row, with what trip-svc knows of geo-svc and its Redis.
CREATE TABLE trips.geo_watch (
    only_row          boolean NOT NULL DEFAULT true,
    epoch             text NOT NULL, -- Changes when Redis has lost its data, and so needs every driver's state again.
    -- Since when geo-svc has taken reports without a break. A driver's silence counts only from then.
    listening_since   timestamptz NOT NULL,
    polled_at         timestamptz NOT NULL,
    first_version     bigint NOT NULL DEFAULT 0, -- No state that was sent before this epoch has so high a version.
    resending_through bigint, -- The last row of the outbox that belongs to the refill, until all of those have gone.
    PRIMARY KEY (only_row),
    CHECK (only_row)
);

-- The replies to writes that succeeded, so that a retry under the same key gets the same reply.
CREATE TABLE trips.idempotency_keys (
    caller      text COLLATE "C" NOT NULL, -- The caller's role and id.
    key         text COLLATE "C" NOT NULL,
    fingerprint text NOT NULL, -- A digest of the request, which shows if the key is used for another.
    outcome     text NOT NULL,
    body        jsonb,
    created_at  timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (caller, key)
);
CREATE INDEX idempotency_keys_by_age ON trips.idempotency_keys (created_at);

-- Which copy of dispatch-svc matches each city.
CREATE TABLE trips.leases (
    city       text COLLATE "C" NOT NULL,
    holder     text NOT NULL,
    expires_at timestamptz NOT NULL,
    PRIMARY KEY (city)
);

-- Counts of what other systems were never told. They are kept here because a daemon's own count ends with the daemon.
CREATE TABLE trips.losses (
    kind    text NOT NULL,
    source  text NOT NULL, -- For fixes, the run of geo-svc that lost them.
    count   bigint NOT NULL,
    last_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (kind, source),
    CHECK (kind IN ('events', 'fixes'))
);

-- Offers of a trip to a driver.
CREATE TABLE trips.offers (
    id            uuid NOT NULL,
    trip_id       uuid NOT NULL,
    driver_id     text COLLATE "C" NOT NULL,
    status        text NOT NULL,
    refusal       text, -- The problem that an answer gets once the offer is no longer pending.
    exclusive     boolean NOT NULL, -- A direct offer, beside which the driver holds no other.
    distance_m    integer NOT NULL, -- From the driver to the pickup.
    created_at    timestamptz NOT NULL,
    expires_at    timestamptz NOT NULL,
    match         jsonb, -- Why this driver was chosen.
    stops         jsonb, -- For a driver who has stops, the list that accepting would make.
    stops_version bigint, -- The version of the driver's stops that this list was made from.
    bid           bigint, -- The driver's own price. An offer that has one is the rider's to accept.
    PRIMARY KEY (id),
    FOREIGN KEY (driver_id) REFERENCES trips.drivers(id),
    FOREIGN KEY (trip_id) REFERENCES trips.trips(id),
    CHECK ((status = 'pending') = (refusal IS NULL)),
    CHECK (status IN ('pending', 'accepted', 'declined', 'expired', 'withdrawn'))
);
CREATE UNIQUE INDEX pending_offers_by_driver ON trips.offers (driver_id, trip_id) WHERE status = 'pending';
CREATE INDEX offers_by_driver ON trips.offers (driver_id, id);
CREATE INDEX offers_by_trip ON trips.offers (trip_id);
CREATE INDEX pending_offers_by_expiry ON trips.offers (expires_at) WHERE status = 'pending';

-- Drivers whose state geo-svc has yet to hear. A row commits with the change that it stands for.
CREATE TABLE trips.outbox (
    -- Set on rows that only refill an emptied Redis, which go after the others.
    can_wait      boolean NOT NULL DEFAULT false,
    id            bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    driver_id     text COLLATE "C" NOT NULL,
    claimed_until timestamptz NOT NULL DEFAULT '-infinity', -- A copy of trip-svc is sending it until then.
    created_at    timestamptz NOT NULL DEFAULT now(),
    ends_turn     boolean NOT NULL DEFAULT false, -- The change has used up the driver's place in any queue.
    PRIMARY KEY (can_wait, id)
) WITH (fillfactor=50, autovacuum_vacuum_scale_factor=0, autovacuum_vacuum_threshold=5000);

-- What each party gave the other for a trip.
CREATE TABLE trips.ratings (
    trip_id    uuid NOT NULL,
    given_by   text NOT NULL,
    stars      integer NOT NULL,
    comment    text,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (trip_id, given_by),
    FOREIGN KEY (trip_id) REFERENCES trips.trips(id),
    CHECK (given_by IN ('rider', 'driver')),
    CHECK (stars >= 1 AND stars <= 5)
);

-- The lines of each receipt, which never change.
CREATE TABLE trips.receipt_lines (
    trip_id uuid NOT NULL,
    amount  bigint NOT NULL,
    number  smallint NOT NULL, -- Its place on the receipt.
    kind    text NOT NULL,
    name    text,
    PRIMARY KEY (trip_id, number)
);

-- A trip has a receipt once it has ended and its fare is known. A receipt never changes.
CREATE TABLE trips.receipts (
    trip_id        uuid NOT NULL,
    total          bigint NOT NULL, -- The sum of its lines.
    currency       text NOT NULL,
    distance_m     bigint, -- This and the next four are the meter's reading, if the fare went by one.
    duration_s     bigint,
    distance_from  text,
    filled_m       bigint, -- The part of the distance that the GPS did not cover.
    dropped_off_at timestamptz, -- When the meter stopped, if that was before the trip was closed.
    booked_m       bigint, -- This and booked_fare are what was booked, if the ride ended early.
    booked_fare    bigint,
    note           text, -- Tells the rider why the fare is what it is.
    PRIMARY KEY (trip_id),
    CHECK (distance_from IN ('trail', 'partial', 'estimate'))
);

-- Recent demand. A rider counts once, so that booking over and over cannot raise prices or draw cars.
CREATE TABLE trips.recent_pickups (
    city     text COLLATE "C" NOT NULL,
    rider_id text COLLATE "C" NOT NULL,
    at       timestamptz NOT NULL,
    lat      double precision NOT NULL,
    lon      double precision NOT NULL,
    PRIMARY KEY (city, rider_id)
);
CREATE INDEX recent_pickups_by_age ON trips.recent_pickups (at);

-- The sums of each person's ratings. They are kept apart from trips.drivers, whose rows a trip's steps lock.
CREATE TABLE trips.reputations (
    person_id   text COLLATE "C" NOT NULL,
    role        text NOT NULL,
    count       integer NOT NULL,
    stars       bigint NOT NULL,
    -- The sum as of the last fifth rating, so that nobody can work out a single one.
    shown_stars bigint NOT NULL DEFAULT 0,
    PRIMARY KEY (person_id, role)
);

-- Every way in which a trip's status can change, and who may change it.
CREATE TABLE trips.rules (
    action      text NOT NULL,
    actor       text NOT NULL,
    from_status text NOT NULL,
    to_status   text NOT NULL,
    wait        text, -- The dispatch setting that says how long from_status must have lasted.
    code_for    text[], -- The products for which this step needs the trip's code.
    PRIMARY KEY (action, actor, from_status)
);
INSERT INTO trips.rules VALUES
    ('accept',        'driver',   'searching',   'accepted',    NULL,        NULL),
    ('arrive',        'driver',   'accepted',    'arrived',     NULL,        NULL),
    ('arrive',        'operator', 'accepted',    'arrived',     NULL,        NULL),
    ('assign',        'operator', 'searching',   'accepted',    NULL,        NULL),
    ('cancel',        'driver',   'accepted',    'searching',   NULL,        NULL),
    ('cancel',        'driver',   'arrived',     'searching',   NULL,        NULL),
    ('cancel',        'merchant', 'accepted',    'canceled',    NULL,        NULL),
    ('cancel',        'merchant', 'arrived',     'canceled',    NULL,        NULL),
    ('cancel',        'merchant', 'scheduled',   'canceled',    NULL,        NULL),
    ('cancel',        'merchant', 'searching',   'canceled',    NULL,        NULL),
    ('cancel',        'operator', 'accepted',    'canceled',    NULL,        NULL),
    ('cancel',        'operator', 'arrived',     'canceled',    NULL,        NULL),
    ('cancel',        'operator', 'in_progress', 'canceled',    NULL,        NULL),
    ('cancel',        'operator', 'ordered',     'canceled',    NULL,        NULL),
    ('cancel',        'operator', 'scheduled',   'canceled',    NULL,        NULL),
    ('cancel',        'operator', 'searching',   'canceled',    NULL,        NULL),
    ('cancel',        'rider',    'accepted',    'canceled',    NULL,        NULL),
    ('cancel',        'rider',    'arrived',     'canceled',    NULL,        NULL),
    ('cancel',        'rider',    'ordered',     'canceled',    NULL,        NULL),
    ('cancel',        'rider',    'scheduled',   'canceled',    NULL,        NULL),
    ('cancel',        'rider',    'searching',   'canceled',    NULL,        NULL),
    ('cancel',        'timer',    'ordered',     'canceled',    NULL,        NULL),
    ('cancel',        'timer',    'scheduled',   'canceled',    NULL,        NULL),
    ('cancel',        'timer',    'searching',   'canceled',    NULL,        NULL),
    ('complete',      'driver',   'in_progress', 'completed',   NULL,        '{delivery}'),
    ('complete',      'operator', 'in_progress', 'completed',   NULL,        NULL),
    ('confirm',       'merchant', 'ordered',     'scheduled',   NULL,        NULL),
    ('confirm',       'operator', 'ordered',     'scheduled',   NULL,        NULL),
    ('expire',        'timer',    'ordered',     'expired',     NULL,        NULL),
    ('expire',        'timer',    'searching',   'expired',     NULL,        NULL),
    ('no_show',       'driver',   'arrived',     'canceled',    'no_show_s', NULL),
    ('no_show',       'operator', 'arrived',     'canceled',    'no_show_s', NULL),
    ('refuse',        'merchant', 'ordered',     'canceled',    NULL,        NULL),
    ('release',       'timer',    'scheduled',   'searching',   NULL,        NULL),
    ('reserve',       'driver',   'scheduled',   'scheduled',   NULL,        NULL),
    ('reserve',       'operator', 'scheduled',   'scheduled',   NULL,        NULL),
    ('settle',        'timer',    'completed',   'completed',   NULL,        NULL),
    ('start',         'driver',   'arrived',     'in_progress', NULL,        '{ride,pool}'),
    ('start',         'operator', 'arrived',     'in_progress', NULL,        NULL),
    ('take',          'rider',    'searching',   'accepted',    NULL,        NULL),
    ('unassign',      'operator', 'accepted',    'searching',   NULL,        NULL),
    ('unassign',      'operator', 'arrived',     'searching',   NULL,        NULL),
    ('unassign',      'timer',    'accepted',    'searching',   NULL,        NULL),
    ('unassign',      'timer',    'arrived',     'searching',   NULL,        NULL),
    ('undeliverable', 'driver',   'in_progress', 'canceled',    NULL,        NULL),
    ('undeliverable', 'operator', 'in_progress', 'canceled',    NULL,        NULL),
    ('unreserve',     'driver',   'scheduled',   'scheduled',   NULL,        NULL),
    ('unreserve',     'driver',   'searching',   'searching',   NULL,        NULL),
    ('unreserve',     'operator', 'scheduled',   'scheduled',   NULL,        NULL),
    ('unreserve',     'operator', 'searching',   'searching',   NULL,        NULL),
    ('unreserve',     'timer',    'scheduled',   'scheduled',   NULL,        NULL),
    ('unreserve',     'timer',    'searching',   'searching',   NULL,        NULL);

-- Riders and drivers who are not matched again, because one gave the other 1 or 2 stars.
CREATE TABLE trips.separations (
    rider_id  text COLLATE "C" NOT NULL,
    driver_id text COLLATE "C" NOT NULL,
    rated_by  text NOT NULL,
    PRIMARY KEY (rider_id, driver_id, rated_by),
    CHECK (rated_by IN ('rider', 'driver'))
);
CREATE INDEX separations_by_driver ON trips.separations (driver_id);

-- trip-svc's copy of how each trip's payment ended, as market-svc told it. A trip with no row has not been settled.
CREATE TABLE trips.settlements (
    trip_id  uuid NOT NULL,
    paid     bigint NOT NULL, -- Whatever else was due has been written off.
    refunded bigint NOT NULL,
    turn     integer NOT NULL DEFAULT 0, -- Rises when another payment takes over.
    PRIMARY KEY (trip_id)
);

-- Who wants events: each webhook, and Kafka.
CREATE TABLE trips.sinks (
    id         uuid NOT NULL,
    kind       text NOT NULL,
    url        text,
    secret     text,
    events     text[] NOT NULL, -- The first words of the types that it wants. None means all.
    disabled   boolean NOT NULL DEFAULT false,
    created_at timestamptz NOT NULL DEFAULT now(),
    served_at  timestamptz NOT NULL DEFAULT now(), -- For Kafka, when a copy that has its address last ran, to the hour.
    PRIMARY KEY (id),
    CHECK (kind IN ('webhook', 'kafka'))
);

-- The people whom an operator has suspended. Every daemon polls this list.
CREATE TABLE trips.suspensions (
    person_id    text COLLATE "C" NOT NULL,
    serial       bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    reason       text,
    suspended_by text NOT NULL,
    suspended_at timestamptz NOT NULL DEFAULT now(),
    was_seen     boolean, -- Whether anybody had used the id. NULL if that could not be found out.
    was_driving  boolean NOT NULL DEFAULT false, -- They had a trip in hand, and so may have a rider aboard.
    PRIMARY KEY (person_id)
);

-- One row for each ride or delivery, as it stands now. Its history is in trips.events.
CREATE TABLE trips.trips (
    id                 uuid NOT NULL,
    status             text NOT NULL,
    version            integer NOT NULL, -- The number of its latest event.
    rider_id           text COLLATE "C" NOT NULL,
    driver_id          text COLLATE "C",
    vehicle            jsonb, -- The driver's vehicle, as it was on accepting.
    city               text COLLATE "C" NOT NULL,
    ride               jsonb NOT NULL, -- What was booked: the places, the needs and the estimates.
    dispatch           jsonb NOT NULL, -- The city's dispatch settings, as they were on booking.
    created_at         timestamptz NOT NULL,
    status_since       timestamptz NOT NULL,
    deadline_at        timestamptz, -- When a timer next acts on it, as at the end of its search.
    heard_at           timestamptz, -- When the driver had last reported, as of the last check for silence.
    product            text NOT NULL DEFAULT 'ride',
    merchant_id        text COLLATE "C",
    ready_at           timestamptz, -- When a delivery's food is ready, or the time for which a ride is booked.
    pickup_by          timestamptz, -- This and dropoff_by are promises, which no trip that is added later may break.
    dropoff_by         timestamptz,
    code               text, -- The code that the rider knows and the driver must give.
    wrong_codes        text[],
    voucher            text COLLATE "C",
    -- The terms that the fare goes by, such as the tariff and the surcharges, as they were on booking.
    billing            jsonb NOT NULL,
    -- Matching rounds leave out a search that is not yet due, or a held trip that has been reviewed, until this time.
    paused_until       timestamptz,
    -- What the trip costs if it is completed: its lines and waiting fee, less its discount.
    fare               bigint NOT NULL,
    discount           bigint, -- What its voucher takes off.
    voucher_amount     bigint, -- The most that its voucher can take off.
    waiting_fee        bigint,
    cancellation_fee   bigint,
    currency           text NOT NULL,
    fare_lines         trips.fare_line[] NOT NULL, -- The parts of the fare. They are emptied once the receipt has them.
    -- The driver who holds a booking, until somebody accepts it. It stays on one that ends before that, so that they
    -- can see how it ended.
    reserved_driver_id text COLLATE "C",
    -- The ride that its driver had in progress on accepting it. It stays when that ride ends, so that the end need not
    -- lock this trip.
    follows_id         uuid,
    -- When the driver of an accepted next trip or booking should arrive, as of the last review.
    pickup_expected_at timestamptz,
    PRIMARY KEY (id)
);
-- Of unshared rides, a driver has one that is accepted, and one that is further on. Shared trips differ in the second
-- column.
CREATE UNIQUE INDEX one_ride_per_driver ON trips.trips (driver_id, (CASE WHEN product <> 'ride' THEN id END), (status = 'accepted')) NULLS NOT DISTINCT
    WHERE trips.has_driver(status);
-- A rider has one open ride. Deliveries and scheduled trips differ in the second column, and so may stand beside it.
CREATE UNIQUE INDEX one_ride_per_rider ON trips.trips (rider_id, (CASE WHEN product = 'delivery' OR status = 'scheduled' THEN id END)) NULLS NOT DISTINCT
    WHERE trips.is_open(status);
-- A voucher pays for one trip. A trip that is canceled or expires frees it.
CREATE UNIQUE INDEX one_ride_per_voucher ON trips.trips (voucher)
    WHERE voucher IS NOT NULL AND (status NOT IN ('canceled', 'expired'));
-- No city is NULL. That test keeps queries that name no city off this index.
CREATE INDEX ended_trips_by_city ON trips.trips (city, status_since, id)
    WHERE NOT trips.is_open(status) AND city IS NOT NULL;
CREATE INDEX ended_trips_by_driver ON trips.trips (driver_id, status_since, id) WHERE NOT trips.is_open(status);
-- A query that has this same IS TRUE cannot be planned on trips_by_status, which would read every accepted trip.
CREATE INDEX held_trips_by_review ON trips.trips (COALESCE(paused_until, '-infinity'))
    WHERE (status = 'accepted' AND product = 'ride' AND (follows_id IS NOT NULL OR ready_at IS NOT NULL)) IS TRUE;
CREATE INDEX open_trips_by_merchant ON trips.trips (merchant_id, id)
    WHERE merchant_id IS NOT NULL AND trips.is_open(status);
CREATE INDEX reserved_bookings ON trips.trips (reserved_driver_id, ready_at, id)
    WHERE reserved_driver_id IS NOT NULL AND trips.is_open(status);
-- The pause is in the index, so that a round passes over paused searches without reading their rows.
CREATE INDEX searches_by_age ON trips.trips (id, COALESCE(paused_until, '-infinity')) WHERE status = 'searching';
CREATE INDEX shared_trips_by_product ON trips.trips (product, id) WHERE product <> 'ride';
CREATE INDEX trips_by_city ON trips.trips (city, id);
CREATE INDEX trips_by_deadline ON trips.trips (deadline_at) WHERE deadline_at IS NOT NULL;
CREATE INDEX trips_by_driver ON trips.trips (driver_id, id) WHERE driver_id IS NOT NULL;
CREATE INDEX trips_by_merchant ON trips.trips (merchant_id, id) WHERE merchant_id IS NOT NULL;
-- Somebody who booked by telephone has no id, so operators find their trips by name or by number.
CREATE INDEX trips_by_passenger_name ON trips.trips (lower(ride #>> '{passenger,name}')) WHERE ride ? 'passenger';
CREATE INDEX trips_by_passenger_phone ON trips.trips (regexp_replace(ride #>> '{passenger,phone}', '\D', '', 'g'))
    WHERE ride ? 'passenger';
CREATE INDEX trips_by_rider ON trips.trips (rider_id, id);
CREATE INDEX trips_by_status ON trips.trips (status, id);
CREATE INDEX trips_in_progress_by_city ON trips.trips (city) WHERE status = 'in_progress';
CREATE INDEX unreserved_bookings ON trips.trips (city, ready_at, id)
    WHERE status = 'scheduled' AND product = 'ride' AND reserved_driver_id IS NULL;

-- trip-svc's copy of the vouchers that market-svc has sold.
CREATE TABLE trips.vouchers (
    code       text COLLATE "C" NOT NULL,
    rider_id   text COLLATE "C" NOT NULL,
    amount     bigint NOT NULL,
    currency   text NOT NULL,
    expires_at timestamptz NOT NULL,
    is_void    boolean NOT NULL,
    PRIMARY KEY (code)
);
CREATE INDEX vouchers_by_rider ON trips.vouchers (rider_id);

-- Whether a driver is on a trip with this status.
CREATE FUNCTION trips.has_driver(status text) RETURNS boolean
RETURN (status IN ('accepted', 'arrived', 'in_progress'));

-- Whether a trip with this status has yet to end.
CREATE FUNCTION trips.is_open(status text) RETURNS boolean
RETURN (status IN ('ordered', 'scheduled', 'searching', 'accepted', 'arrived', 'in_progress'));

-- Whether a trip with this status is being searched for or driven.
CREATE FUNCTION trips.is_under_way(status text) RETURNS boolean
RETURN (status IN ('searching', 'accepted', 'arrived', 'in_progress'));


------------------------------------------------------------------------------------------------------------------------
-- Owned by market-svc: sales, auctions and payments. Locks are taken in one order: idempotency key, sale or auction,
-- order, payment.
CREATE SCHEMA market;

-- Auctions, each of one lot.
CREATE TABLE market.auctions (
    id             uuid NOT NULL,
    version        bigint NOT NULL,
    status         text NOT NULL,
    merchant_id    text COLLATE "C", -- The merchant who listed it, unless an operator did.
    title          text NOT NULL,
    currency       text NOT NULL,
    opening_price  bigint NOT NULL,
    increment      bigint NOT NULL,
    reserve        bigint NOT NULL,
    extend_s       integer NOT NULL,
    hold_s         integer NOT NULL,
    opens_at       timestamptz NOT NULL,
    closes_at      timestamptz NOT NULL,
    bid_count      integer NOT NULL,
    price          bigint NOT NULL, -- The highest bid. Once it has closed, the winner's.
    leader_id      text COLLATE "C",
    winner_id      text COLLATE "C",
    edited_version bigint NOT NULL DEFAULT 1, -- The version that the last edit gave it.
    listed_by      text COLLATE "C", -- The operator who listed it.
    PRIMARY KEY (id),
    CHECK (status IN ('scheduled', 'open', 'closed', 'canceled'))
) WITH (fillfactor=20);
CREATE INDEX auctions_by_deadline ON market.auctions ((CASE status WHEN 'open' THEN closes_at ELSE opens_at END))
    WHERE status IN ('scheduled', 'open');
CREATE INDEX auctions_by_lister ON market.auctions (listed_by) WHERE listed_by IS NOT NULL;
CREATE INDEX auctions_by_merchant ON market.auctions (merchant_id, id) WHERE merchant_id IS NOT NULL;
CREATE INDEX auctions_by_status ON market.auctions (status, id);
CREATE TRIGGER announce AFTER UPDATE ON market.auctions
    FOR EACH ROW WHEN (new.version > old.version) EXECUTE FUNCTION market.auction_announce();

-- The bids on each auction. There is no foreign key, since its check would cost as much as the insert.
CREATE TABLE market.bids (
    auction_id uuid NOT NULL,
    number     integer NOT NULL, -- Counts from 1, in the order in which they were taken.
    amount     bigint NOT NULL,
    at         timestamptz NOT NULL,
    bidder_id  text COLLATE "C" NOT NULL,
    is_void    boolean NOT NULL DEFAULT false, -- It led while its bidder was suspended.
    PRIMARY KEY (auction_id, number)
);
CREATE INDEX bids_by_bidder ON market.bids (bidder_id, auction_id, number);

-- Erasures that have begun, so that a repeat uses the same pseudonym. The last step deletes the row.
CREATE TABLE market.erasures (
    person_id text COLLATE "C" NOT NULL,
    pseudonym text NOT NULL DEFAULT 'erased-' || gen_random_uuid(),
    PRIMARY KEY (person_id)
);

-- The lines of the record of erasures that this database has carried out. After a restore, it lacks the later ones.
CREATE TABLE market.erasures_done (
    id uuid NOT NULL,
    PRIMARY KEY (id)
);

-- market-svc's stored replies, as in trips.idempotency_keys. A body is text here, which is how a batch has it.
CREATE TABLE market.idempotency_keys (
    caller      text COLLATE "C" NOT NULL,
    key         text COLLATE "C" NOT NULL,
    fingerprint text NOT NULL,
    outcome     text NOT NULL,
    body        text,
    created_at  timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (caller, key)
);
CREATE INDEX idempotency_keys_created_at_idx ON market.idempotency_keys (created_at);

-- Every movement of money, from one account to another. The accounts are the providers, and such as "orders", "trips"
-- and "unclaimed".
CREATE TABLE market.ledger (
    id           bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    at           timestamptz NOT NULL,
    payment_id   uuid NOT NULL,
    from_account text NOT NULL,
    to_account   text NOT NULL,
    amount       bigint NOT NULL,
    currency     text NOT NULL,
    actor_id     text, -- Who recorded it. NULL for a provider's callback.
    PRIMARY KEY (id),
    FOREIGN KEY (payment_id) REFERENCES market.payments(id),
    CHECK (amount > 0)
);
CREATE INDEX ledger_by_actor ON market.ledger (actor_id) WHERE actor_id IS NOT NULL;
CREATE INDEX ledger_by_payment ON market.ledger (payment_id);
CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OF id, at, payment_id, from_account, to_account, amount, currency OR TRUNCATE ON market.ledger
    FOR EACH STATEMENT EXECUTE FUNCTION market.ledger_refuse();
CREATE TRIGGER pseudonyms_only BEFORE UPDATE OF actor_id ON market.ledger
    FOR EACH ROW EXECUTE FUNCTION market.ledger_admit_pseudonym();

-- Orders in a sale, and the order of an auction's winner. As for bids, there are no foreign keys.
CREATE TABLE market.orders (
    id             uuid NOT NULL,
    sale_id        uuid,
    auction_id     uuid,
    created_at     timestamptz NOT NULL,
    deadline_at    timestamptz, -- When a hold lapses, or a refusal is forgotten.
    amount         bigint NOT NULL,
    voucher_amount bigint NOT NULL, -- This and voucher_days are as the ticket type had them on ordering.
    voucher_days   integer NOT NULL,
    quantity       integer NOT NULL,
    version        integer NOT NULL,
    status         text COLLATE "C" NOT NULL, -- queued, refused, held, paid, canceled or expired.
    buyer_id       text COLLATE "C" NOT NULL,
    ticket_type    text COLLATE "C",
    currency       text NOT NULL,
    reason         text, -- For a refusal, the problem's code.
    PRIMARY KEY (id)
);
CREATE UNIQUE INDEX one_winner ON market.orders (auction_id)
    WHERE auction_id IS NOT NULL AND (status IN ('held', 'paid'));
CREATE UNIQUE INDEX orders_by_auction ON market.orders (auction_id, buyer_id) WHERE auction_id IS NOT NULL;
CREATE INDEX orders_by_buyer ON market.orders (buyer_id, sale_id, status);
CREATE INDEX orders_by_deadline ON market.orders (deadline_at) WHERE deadline_at IS NOT NULL;
CREATE INDEX orders_by_sale ON market.orders (sale_id, id);
CREATE INDEX queued_orders ON market.orders (sale_id, id) WHERE status = 'queued';
CREATE TRIGGER announce AFTER UPDATE ON market.orders
    REFERENCING OLD TABLE AS before NEW TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION market.orders_announce();
CREATE TRIGGER announce_new AFTER INSERT ON market.orders
    REFERENCING NEW TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION market.orders_announce();

-- The vouchers and the trips' settlements that trip-svc has yet to hear of.
CREATE TABLE market.outbox (
    id            bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    code          text COLLATE "C",
    created_at    timestamptz NOT NULL DEFAULT now(),
    claimed_until timestamptz NOT NULL DEFAULT '-infinity',
    trip_id       uuid,
    PRIMARY KEY (id)
);

-- What a paid order gives: one booking, or a voucher for each of its quantity.
CREATE TABLE market.passes (
    code          text COLLATE "C" NOT NULL,
    order_id      uuid NOT NULL,
    expires_at    timestamptz, -- Only a voucher expires.
    checked_in_at timestamptz, -- Only a booking is checked in.
    checked_in_by text,
    PRIMARY KEY (code),
    FOREIGN KEY (order_id) REFERENCES market.orders(id)
);
CREATE INDEX passes_by_checker ON market.passes (checked_in_by) WHERE checked_in_by IS NOT NULL;
CREATE INDEX passes_by_order ON market.passes (order_id);

-- An attempt to pay, and then the money, if it comes. Unclaimed money bought nothing, and is owed back.
CREATE TABLE market.payments (
    id               uuid NOT NULL,
    version          integer NOT NULL,
    status           text NOT NULL,
    reason           text, -- Why the money was unclaimed.
    subject_id       uuid NOT NULL,
    subject          text NOT NULL,
    payer_id         text COLLATE "C" NOT NULL,
    driver_id        text COLLATE "C", -- The driver who may take cash for the trip.
    provider         text NOT NULL,
    amount           bigint NOT NULL,
    currency         text NOT NULL,
    url              text, -- The provider's page, on which the payer pays.
    reference        text, -- The provider's name for the money.
    created_at       timestamptz NOT NULL,
    expires_at       timestamptz NOT NULL, -- When the provider's page expires.
    inquire_at       timestamptz, -- When to ask a provider that has not said how the attempt ended.
    refunded_amount  bigint NOT NULL DEFAULT 0,
    page_id          text, -- The provider's name for its page.
    was_asked_at_end boolean NOT NULL DEFAULT false, -- The provider has been asked since the page expired.
    PRIMARY KEY (id),
    CHECK (amount > 0 OR (status IN ('pending', 'written_off')) AND amount = 0),
    CHECK (status IN ('pending', 'failed', 'paid', 'unclaimed', 'refunded', 'written_off')),
    CHECK (subject IN ('order', 'trip'))
);
CREATE UNIQUE INDEX paid_once ON market.payments (subject_id) WHERE status = 'paid';
CREATE INDEX payments_by_driver ON market.payments (driver_id, id) WHERE driver_id IS NOT NULL;
CREATE INDEX payments_by_inquiry ON market.payments (inquire_at) WHERE inquire_at IS NOT NULL;
CREATE INDEX payments_by_payer ON market.payments (payer_id, id);
CREATE INDEX payments_by_reference ON market.payments (reference) WHERE provider = 'stripe';
CREATE INDEX payments_by_status ON market.payments (status, id);
CREATE INDEX payments_by_subject ON market.payments (subject_id, id);
CREATE TRIGGER announce AFTER UPDATE ON market.payments
    FOR EACH ROW WHEN (new.version > old.version) EXECUTE FUNCTION market.payment_announce();
CREATE TRIGGER announce_new AFTER INSERT ON market.payments
    FOR EACH ROW WHEN (new.version > 0) EXECUTE FUNCTION market.payment_announce();

-- What Stripe says has gone back of a payment. Its events come in any order, so a row may be older than the news of the
-- payment.
CREATE TABLE market.provider_refunds (
    reference text NOT NULL,
    refunded  bigint NOT NULL, -- The sum of the refunds.
    disputed  bigint NOT NULL, -- What a lost dispute took.
    PRIMARY KEY (reference)
);

-- Flash sales. What they sell is in market.ticket_types.
CREATE TABLE market.sales (
    id              uuid NOT NULL,
    version         bigint NOT NULL, -- Rises with every change to what buyers are shown.
    title           text NOT NULL,
    currency        text NOT NULL,
    per_buyer_limit integer NOT NULL,
    hold_s          integer NOT NULL, -- How long an order is held for its payment.
    opens_at        timestamptz NOT NULL,
    closes_at       timestamptz,
    edited_version  bigint NOT NULL DEFAULT 1, -- The version that the last edit gave it.
    PRIMARY KEY (id)
) WITH (fillfactor=20);

-- What a sale offers, each kind with its own price and stock.
CREATE TABLE market.ticket_types (
    sale_id        uuid NOT NULL,
    id             text COLLATE "C" NOT NULL,
    place          bigint NOT NULL GENERATED ALWAYS AS IDENTITY, -- Its order in the sale's list.
    name           text NOT NULL,
    price          bigint NOT NULL,
    stock          integer NOT NULL,
    taken          integer NOT NULL DEFAULT 0, -- How many belong to orders that are held or paid.
    voucher_amount bigint NOT NULL, -- What its voucher is worth, or 0 if it is a booking.
    voucher_days   integer NOT NULL,
    PRIMARY KEY (sale_id, id),
    FOREIGN KEY (sale_id) REFERENCES market.sales(id),
    CONSTRAINT never_oversold CHECK (taken >= 0 AND taken <= stock)
) WITH (fillfactor=20);

-- Allows the ledger's one change: an actor who is being erased becomes their pseudonym.
CREATE FUNCTION market.ledger_admit_pseudonym() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM market.erasures WHERE person_id = OLD.actor_id AND pseudonym = NEW.actor_id) THEN
        RAISE 'the ledger is append-only';
    END IF;
    RETURN NEW;
END
$$;

-- Keeps the ledger append-only, even for the database's owner.
CREATE FUNCTION market.ledger_refuse() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE 'the ledger is append-only';
END
$$;


------------------------------------------------------------------------------------------------------------------------
CREATE SCHEMA map;

CREATE SEQUENCE map.revisions;

-- A map's streets, addresses, drawing and speeds, in the formats of roads/layers.
CREATE TABLE map.layers (
    city     text COLLATE "C" NOT NULL,
    name     text COLLATE "C" NOT NULL,
    revision bigint NOT NULL,
    bytes    bytea NOT NULL,
    PRIMARY KEY (city, name),
    FOREIGN KEY (city) REFERENCES map.maps(city) ON DELETE CASCADE
);

-- How far each city's speeds have got through its completed rides. No ride is kept here.
CREATE TABLE map.learning (
    city          text COLLATE "C" NOT NULL,
    revision      bigint NOT NULL DEFAULT nextval('map.revisions'),
    -- Rides that ended by then are in the layer settled_speeds, and are not read again.
    settled_until timestamptz NOT NULL,
    seen_until    timestamptz NOT NULL, -- Rides that ended by then are in the layer speeds.
    settled_trips bigint NOT NULL DEFAULT 0,
    recent_trips  bigint NOT NULL DEFAULT 0,
    due_at        timestamptz NOT NULL DEFAULT now(), -- When to look for more rides.
    PRIMARY KEY (city),
    FOREIGN KEY (city) REFERENCES map.maps(city) ON DELETE CASCADE
);

-- The cities that have a map.
CREATE TABLE map.maps (
    city        text COLLATE "C" NOT NULL,
    version     bigint NOT NULL, -- The revision of the layers that its import stored.
    imported_at timestamptz NOT NULL,
    street_km   integer NOT NULL,
    city_box    integer[] NOT NULL, -- South, west, north and east of the city, in millionths of a degree.
    box         integer[] NOT NULL, -- The same with the margin, which is what the file was cut to.
    PRIMARY KEY (city),
    FOREIGN KEY (city) REFERENCES geo.cities(id) ON DELETE CASCADE
);
