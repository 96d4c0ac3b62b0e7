-- The least that could hold trips and their history, for transition.pgbench.
CREATE SCHEMA baseline;

CREATE TABLE baseline.trips (
    id           integer PRIMARY KEY,
    status       text NOT NULL DEFAULT 'accepted',
    version      integer NOT NULL DEFAULT 1,
    status_since timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE baseline.events (
    trip_id integer NOT NULL,
    version integer NOT NULL,
    at      timestamptz NOT NULL,
    status  text NOT NULL,
    PRIMARY KEY (trip_id, version)
);

INSERT INTO baseline.trips (id) SELECT generate_series(1, 20000);
ANALYZE baseline.trips;
