-- Zones and their queues, trails, and what a trip needs for fare bids, meters and pickup codes.

ALTER TABLE geo.cities ADD zones_revision bigint NOT NULL DEFAULT nextval('geo.revisions');

CREATE TABLE geo.zones (
    city          text COLLATE "C" NOT NULL REFERENCES geo.cities ON DELETE CASCADE,
    id            text COLLATE "C" NOT NULL,
    revision      bigint NOT NULL,
    queue_version bigint, -- NULL unless it has a queue
    settings      jsonb NOT NULL,
    shape         bytea NOT NULL,
    PRIMARY KEY (city, id)
);

CREATE TABLE geo.queue_entries (
    city      text COLLATE "C" NOT NULL,
    zone      text COLLATE "C" NOT NULL,
    driver_id text COLLATE "C" NOT NULL,
    joined_at timestamptz NOT NULL,
    PRIMARY KEY (city, zone, driver_id),
    FOREIGN KEY (city, zone) REFERENCES geo.zones ON DELETE CASCADE
);
CREATE INDEX queue_entries_by_driver ON geo.queue_entries (driver_id);

-- The fixes of drivers who had a trip, unsorted and unfiltered, as geo-svc/core/trail.c packs them.
-- geo.trails_rotate() makes a partition for each day, and drops it when its time is up.
CREATE TABLE geo.trails (
    stored_at timestamptz NOT NULL,
    driver_id text COLLATE "C" NOT NULL,
    fixes     bytea NOT NULL
) PARTITION BY RANGE (stored_at);
CREATE INDEX trails_by_driver ON geo.trails (driver_id, stored_at);

-- The change has used up the driver's place in any queue.
ALTER TABLE trips.outbox ADD ends_turn boolean NOT NULL DEFAULT false;

-- Everything that the receipt is worked out from. Trips from before it was kept have none.
ALTER TABLE trips.trips ADD billing jsonb;

-- What the driver would do the trip for. An offer that has one is the rider's to take.
ALTER TABLE trips.offers ADD bid bigint;

INSERT INTO trips.rules VALUES ('take', 'rider', 'searching', 'accepted');
UPDATE trips.rules SET code_for = '{ride, pool}' WHERE action = 'start';

DROP FUNCTION IF EXISTS trips.shared_step_refusal, trips.voucher_applied;
