-- The least that could hold one sale and one auction, for order.pgbench and bid.pgbench.
CREATE SCHEMA baseline;

CREATE TABLE baseline.items (
    id        integer PRIMARY KEY,
    remaining integer NOT NULL,
    price     bigint NOT NULL
) WITH (fillfactor = 20);

CREATE TABLE baseline.orders (
    id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    item_id  integer NOT NULL,
    buyer_id bigint NOT NULL,
    amount   bigint NOT NULL,
    at       timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE baseline.bids (LIKE baseline.orders INCLUDING ALL);

INSERT INTO baseline.items VALUES (1, 1000000000, 100);
ANALYZE baseline.items;
