-- Ratings, alarms, and the indexes by which statements, export and erasure find a person's rows.
CREATE TABLE trips.ratings (
    trip_id    uuid NOT NULL REFERENCES trips.trips,
    given_by   text NOT NULL CHECK (given_by IN ('rider', 'driver')),
    stars      integer NOT NULL CHECK (stars BETWEEN 1 AND 5),
    comment    text,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (trip_id, given_by)
);

-- Apart from trips.drivers, whose rows a trip's steps lock.
CREATE TABLE trips.reputations (
    person_id   text COLLATE "C" NOT NULL,
    role        text NOT NULL,
    count       integer NOT NULL,
    stars       bigint NOT NULL,
    shown_stars bigint NOT NULL DEFAULT 0, -- as of the last fifth rating
    PRIMARY KEY (person_id, role)
);

CREATE TABLE trips.alarms (
    id         uuid PRIMARY KEY,
    version    integer NOT NULL DEFAULT 1,
    trip_id    uuid NOT NULL REFERENCES trips.trips,
    raised_by  text NOT NULL CHECK (raised_by IN ('rider', 'driver')),
    person_id  text COLLATE "C" NOT NULL,
    position   jsonb,
    note       text,
    created_at timestamptz NOT NULL DEFAULT now(),
    closed_at  timestamptz,
    closed_by  text COLLATE "C",
    resolution text
);
CREATE UNIQUE INDEX open_alarms ON trips.alarms (trip_id, raised_by, person_id) WHERE closed_at IS NULL;
CREATE INDEX alarms_by_trip ON trips.alarms (trip_id);
CREATE INDEX alarms_by_person ON trips.alarms (person_id, id);

CREATE INDEX ended_trips_by_city ON trips.trips (city, status_since, id) WHERE NOT trips.is_open(status);
CREATE INDEX ended_trips_by_driver ON trips.trips (driver_id, status_since, id) WHERE NOT trips.is_open(status);
CREATE INDEX offers_by_driver ON trips.offers (driver_id, id);
CREATE INDEX acceptances_by_driver ON trips.events (driver_id) WHERE status = 'accepted';
CREATE INDEX events_by_operator ON trips.events (actor_id) WHERE actor = 'operator';
CREATE INDEX vouchers_by_rider ON trips.vouchers (rider_id);
CREATE INDEX payments_by_driver ON market.payments (driver_id, id) WHERE driver_id IS NOT NULL;
CREATE INDEX ledger_by_actor ON market.ledger (actor_id) WHERE actor_id IS NOT NULL;
CREATE INDEX passes_by_checker ON market.passes (checked_in_by) WHERE checked_in_by IS NOT NULL;

-- Erasures that have begun, so that a repeat uses the same pseudonym. The last step deletes the row.
CREATE TABLE market.erasures (
    person_id text COLLATE "C" PRIMARY KEY,
    pseudonym text NOT NULL DEFAULT 'erased-' || gen_random_uuid()
);

-- The one change that the ledger allows: an actor who is being erased becomes their pseudonym.
CREATE OR REPLACE TRIGGER append_only
BEFORE UPDATE OF id, at, payment_id, from_account, to_account, amount, currency OR DELETE OR TRUNCATE ON market.ledger
EXECUTE FUNCTION market.ledger_refuse();

CREATE FUNCTION market.ledger_admit_pseudonym() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM market.erasures WHERE person_id = OLD.actor_id AND pseudonym = NEW.actor_id) THEN
        RAISE 'the ledger is append-only';
    END IF;
    RETURN NEW;
END
$$;
CREATE TRIGGER pseudonyms_only BEFORE UPDATE OF actor_id ON market.ledger
FOR EACH ROW EXECUTE FUNCTION market.ledger_admit_pseudonym();
