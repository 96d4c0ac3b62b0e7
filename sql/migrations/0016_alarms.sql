-- Alarms without a trip and from phone trackers, what is known of a suspended id, and the count of lost events.
ALTER TABLE trips.alarms
    ALTER trip_id DROP NOT NULL,
    ADD city              text COLLATE "C",
    ADD position_source   text CHECK (position_source IN ('sender', 'car')),
    ADD position_at       timestamptz,
    ADD needs_placing     boolean NOT NULL DEFAULT false, -- geo-svc has yet to give the car's position, or the city
    ADD unannounced_since timestamptz; -- the oldest change that no event has told of, in a flood of presses

ALTER TABLE trips.alarms DISABLE TRIGGER announce;
UPDATE trips.alarms AS alarm
SET city = (SELECT city FROM trips.trips WHERE id = alarm.trip_id),
    position_source = CASE WHEN position IS NOT NULL THEN 'sender' END;
ALTER TABLE trips.alarms ENABLE TRIGGER announce;

DROP INDEX trips.open_alarms;
CREATE UNIQUE INDEX open_alarms ON trips.alarms (trip_id, raised_by, person_id) NULLS NOT DISTINCT WHERE closed_at IS NULL;

CREATE INDEX alarm_deliveries ON trips.deliveries (sink_id, due_at, id) WHERE type LIKE 'sos.%';

-- The outbox of SOS messages from phone trackers, which trip-svc collects. A driver has one row, so that a flood from
-- one phone cannot stand in front of anybody else's.
CREATE TABLE geo.tracker_alarms (
    driver_id text COLLATE "C" PRIMARY KEY,
    id        uuid,  -- of the latest press; NULL once trip-svc has it
    place     jsonb, -- {position, position_at, city} if a press gave one, until then
    digests   text[] NOT NULL -- of the latest messages, by which one that is sent again is known
);
CREATE INDEX uncollected_alarms ON geo.tracker_alarms (id) WHERE id IS NOT NULL;

ALTER TABLE trips.suspensions
    ADD was_seen    boolean, -- whether anybody had used the id; NULL if that could not be found out
    ADD was_driving boolean NOT NULL DEFAULT false; -- had a trip in hand, and so may have a rider aboard
UPDATE trips.suspensions SET was_driving = true WHERE person_id IN (SELECT id FROM trips.drivers WHERE stops <> '[]');

-- What other systems were never told. It is counted here, since a daemon's own count ends with the daemon.
CREATE TABLE trips.losses (
    kind    text NOT NULL CHECK (kind IN ('events', 'fixes')),
    source  text NOT NULL, -- for fixes, the run of geo-svc that lost them
    count   bigint NOT NULL,
    last_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (kind, source)
);
