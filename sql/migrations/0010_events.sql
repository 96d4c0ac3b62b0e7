-- The outbox of events for other systems. trip-svc owns it; market-svc reaches it only through
-- flagfall.event_publish() and flagfall.events_redact().

-- Who wants events: each webhook, and Kafka.
CREATE TABLE trips.sinks (
    id         uuid PRIMARY KEY,
    kind       text NOT NULL CHECK (kind IN ('webhook', 'kafka')),
    url        text,
    secret     text,
    events     text[] NOT NULL, -- the first words of their types; none means all
    disabled   boolean NOT NULL DEFAULT false,
    created_at timestamptz NOT NULL DEFAULT now(),
    served_at  timestamptz NOT NULL DEFAULT now() -- by a copy that has Kafka's address, to the hour
);

-- An event that a sink has yet to take. It commits with the change that it tells of.
CREATE TABLE trips.deliveries (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    sink_id    uuid NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    due_at     timestamptz DEFAULT now(), -- the next attempt, or the end of a claim; NULL once given up
    attempts   integer NOT NULL DEFAULT 0,
    event_id   text COLLATE "C" NOT NULL,
    subject_id uuid NOT NULL,
    type       text NOT NULL,
    payload    text NOT NULL,
    error      text -- of the last attempt
) WITH (autovacuum_vacuum_scale_factor = 0.01);
CREATE INDEX deliveries_by_turn ON trips.deliveries (sink_id, due_at, id);
CREATE INDEX failed_deliveries ON trips.deliveries (sink_id, id) WHERE error IS NOT NULL;
CREATE INDEX deliveries_by_age ON trips.deliveries (created_at);
CREATE INDEX deliveries_by_subject ON trips.deliveries (subject_id);

-- sql/functions gives these their bodies.
CREATE FUNCTION trips.trips_announce() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN END';
CREATE FUNCTION trips.alarm_announce() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN END';
CREATE FUNCTION market.orders_announce() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN END';
CREATE FUNCTION market.auction_announce() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN END';
CREATE FUNCTION market.payment_announce() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN END';

CREATE TRIGGER announce AFTER INSERT ON trips.events REFERENCING NEW TABLE AS steps
EXECUTE FUNCTION trips.trips_announce();
CREATE TRIGGER announce_new AFTER INSERT ON trips.alarms FOR EACH ROW EXECUTE FUNCTION trips.alarm_announce();
CREATE TRIGGER announce AFTER UPDATE ON trips.alarms FOR EACH ROW WHEN (OLD.closed_at IS NULL)
EXECUTE FUNCTION trips.alarm_announce();
CREATE TRIGGER announce_new AFTER INSERT ON market.orders REFERENCING NEW TABLE AS changed
EXECUTE FUNCTION market.orders_announce();
CREATE TRIGGER announce AFTER UPDATE ON market.orders REFERENCING OLD TABLE AS before NEW TABLE AS changed
EXECUTE FUNCTION market.orders_announce();
CREATE TRIGGER announce AFTER UPDATE ON market.auctions FOR EACH ROW WHEN (NEW.version > OLD.version)
EXECUTE FUNCTION market.auction_announce();
CREATE TRIGGER announce_new AFTER INSERT ON market.payments FOR EACH ROW WHEN (NEW.version > 0)
EXECUTE FUNCTION market.payment_announce();
CREATE TRIGGER announce AFTER UPDATE ON market.payments FOR EACH ROW WHEN (NEW.version > OLD.version)
EXECUTE FUNCTION market.payment_announce();

-- Without these, listing the trips of a quiet city or a rare product reads all of history.
CREATE INDEX trips_by_city ON trips.trips (city, id);
CREATE INDEX shared_trips_by_product ON trips.trips (product, id) WHERE product <> 'ride';
