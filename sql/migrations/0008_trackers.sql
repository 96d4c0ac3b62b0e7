-- Phone trackers. Deleting a row revokes it.
CREATE TABLE geo.trackers (
    id         uuid PRIMARY KEY,
    driver_id  text COLLATE "C" NOT NULL,
    digest     text COLLATE "C" NOT NULL UNIQUE, -- SHA-256 of the secret in its address
    created_at timestamptz NOT NULL
);
CREATE INDEX trackers_by_driver ON geo.trackers (driver_id, id);

CREATE TABLE geo.idempotency_keys (LIKE trips.idempotency_keys INCLUDING ALL);
