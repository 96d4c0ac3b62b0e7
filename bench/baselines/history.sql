-- Copies the one finished trip %(count)s times, a second apart, each with its events, its receipt and two offers.
-- A rider has 25 of them, and a driver 500. The indexes are built afterwards, which is quicker.
SET LOCAL maintenance_work_mem = '512MB';
CREATE TEMPORARY TABLE model ON COMMIT DROP AS SELECT * FROM trips.trips WHERE status = 'completed';
CREATE TEMPORARY TABLE steps ON COMMIT DROP AS SELECT * FROM trips.events WHERE trip_id = (SELECT id FROM model);
CREATE TEMPORARY TABLE lines ON COMMIT DROP AS SELECT * FROM trips.receipt_lines WHERE trip_id = (SELECT id FROM model);
CREATE TEMPORARY TABLE copies ON COMMIT DROP AS
SELECT (lpad(to_hex(second * 1000), 12, '0') || '70008000000000000000')::uuid AS id, to_timestamp(second) AS at,
       'rider' || number %% (%(count)s / 25 + 1) AS rider, 'driver' || number %% (%(count)s / 500 + 1) AS driver
FROM generate_series(1, %(count)s) AS number,
LATERAL (SELECT (SELECT extract(epoch FROM created_at)::bigint FROM model) - 3600 - %(count)s + number) AS past (second);

CREATE TEMPORARY TABLE indexes ON COMMIT DROP AS
SELECT format('DROP INDEX %%s', indexrelid::regclass) AS removal, pg_get_indexdef(indexrelid) AS creation FROM pg_index
WHERE indrelid = ANY ('{trips.trips, trips.events, trips.offers}'::regclass[]) AND NOT indisprimary;
DO $$ BEGIN EXECUTE (SELECT string_agg(removal, ';') FROM indexes); END $$;
ALTER TABLE trips.offers DROP CONSTRAINT offers_trip_id_fkey, DROP CONSTRAINT offers_driver_id_fkey;
ALTER TABLE trips.events DISABLE TRIGGER announce;

INSERT INTO trips.drivers (id) SELECT DISTINCT driver FROM copies;
INSERT INTO trips.trips (id, status, version, rider_id, driver_id, vehicle, city, ride, dispatch, billing, created_at,
                         status_since, fare, currency, fare_lines)
SELECT copies.id, status, version, rider, driver, vehicle, city, ride, dispatch, billing, at, at, fare, currency, fare_lines
FROM copies, model;
INSERT INTO trips.receipts (trip_id, total, currency) SELECT copies.id, fare, currency FROM copies, model;
INSERT INTO trips.receipt_lines
SELECT id, amount, number, kind, name
FROM copies, LATERAL (SELECT * FROM lines WHERE copies.id IS NOT NULL OFFSET 0) AS line;
INSERT INTO trips.events
SELECT id, version, copies.at, status, action, CASE version WHEN 1 THEN 'rider' ELSE 'driver' END,
       CASE version WHEN 1 THEN rider ELSE driver END, CASE WHEN version > 1 THEN driver END
FROM copies, LATERAL (SELECT * FROM steps WHERE copies.id IS NOT NULL OFFSET 0) AS step;
INSERT INTO trips.offers
SELECT encode(set_byte(uuid_send(id), 15, turn), 'hex')::uuid, id, driver, status, 'offer_answered', true, 500, at, at
FROM copies, (VALUES (1, 'declined'), (2, 'accepted')) AS answers (turn, status);

ALTER TABLE trips.events ENABLE TRIGGER announce;
ALTER TABLE trips.offers ADD FOREIGN KEY (trip_id) REFERENCES trips.trips NOT VALID,
                         ADD FOREIGN KEY (driver_id) REFERENCES trips.drivers NOT VALID;
DO $$ BEGIN EXECUTE (SELECT string_agg(creation, ';') FROM indexes); END $$;
