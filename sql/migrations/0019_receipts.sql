-- Money moves from the trips' JSON into typed columns, and each ended trip gets a stored receipt. Every line and total
-- stays as it was shown before.

-- A trip that ended between the statements below would get no receipt.
LOCK TABLE trips.trips;

-- One part of a fare. Only a surcharge has a name. Like all money, the amount is in the currency's minor unit.
CREATE TYPE trips.fare_line AS (kind text, name text, amount bigint);

-- Only ever appended to. A trip has a receipt once it has ended and its fare is known.
CREATE TABLE trips.receipts (
    trip_id        uuid PRIMARY KEY,
    total          bigint NOT NULL, -- the sum of its lines
    currency       text NOT NULL,
    distance_m     bigint,          -- this and the next four are the meter's reading, if the fare went by one
    duration_s     bigint,
    distance_from  text CHECK (distance_from IN ('trail', 'partial', 'estimate')),
    filled_m       bigint,          -- the part of the distance that the GPS did not cover
    dropped_off_at timestamptz,     -- when the meter stopped, if that was before the trip was closed
    booked_m       bigint,          -- this and the next are what was booked, if the ride ended early
    booked_fare    bigint,
    note           text             -- for the rider, on why the fare is what it is
);

-- Only ever appended to.
CREATE TABLE trips.receipt_lines (
    trip_id uuid NOT NULL,
    amount  bigint NOT NULL,
    number  smallint NOT NULL, -- the order on the receipt
    kind    text NOT NULL,
    name    text,
    PRIMARY KEY (trip_id, number)
);

-- The lines of a fare before any waiting fee and voucher, as they were worked out at each read until now. Trips that
-- were booked without a tariff have the one line `fare`.
CREATE FUNCTION pg_temp.fare_lines(ride jsonb, billing jsonb) RETURNS trips.fare_line[] LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    tariff   jsonb := billing -> 'tariff';
    way      jsonb := coalesce(billing -> 'meter', ride);
    by_metre numeric := (tariff -> 'per_km')::numeric * (way -> 'distance_m')::numeric / 1000;
    base     bigint := tariff -> 'base';
    timed    bigint := base + round(by_metre + (tariff -> 'per_minute')::numeric * (way -> 'duration_s')::numeric / 60);
    whole    bigint := coalesce((billing -> 'fixed')::bigint, greatest(timed, (tariff -> 'minimum')::bigint));
    surged   numeric := whole * (ride -> 'surge')::numeric;
    shared   bigint := round(surged * (100 - coalesce((ride #> '{pool,discount_percent}')::integer, 0)) / 100);
    lines    trips.fare_line[];
BEGIN
    IF tariff IS NULL THEN
        lines := ARRAY[ROW('fare', NULL, (ride #> '{fare,amount}')::bigint + coalesce((ride -> 'discount')::bigint, 0))];
    ELSIF billing ? 'fixed' THEN
        lines := ARRAY[ROW(CASE WHEN ride ? 'bidding' THEN 'agreed_fare' ELSE 'flat_fare' END, NULL, whole)];
    ELSE
        lines := ARRAY[ROW('base', NULL, base), ROW('distance', NULL, round(by_metre)),
                       ROW('time', NULL, timed - base - round(by_metre)), ROW('minimum', NULL, whole - timed)]::trips.fare_line[];
    END IF;
    lines := lines || ARRAY[ROW('surge', NULL, round(surged) - whole),
                            ROW('pool_discount', NULL, shared - round(surged))]::trips.fare_line[];
    RETURN ARRAY(SELECT line FROM unnest(lines) AS line WHERE amount <> 0)
        || ARRAY(SELECT ROW('surcharge', name, amount)::trips.fare_line
                 FROM jsonb_to_recordset(billing -> 'surcharges') AS (name text, amount bigint) WHERE amount <> 0);
END
$$;

INSERT INTO trips.receipt_lines
SELECT id, amount, ordinality, kind, name FROM trips.trips, unnest(CASE
    WHEN status = 'completed' THEN pg_temp.fare_lines(ride, billing) || ARRAY[
        ROW('waiting', NULL, (billing -> 'waiting_fee')::bigint), ROW('voucher', NULL, -(ride -> 'discount')::bigint)
    ]::trips.fare_line[]
    ELSE ARRAY[ROW('cancellation', NULL, (ride -> 'cancellation_fee')::bigint)]::trips.fare_line[] END) WITH ORDINALITY
WHERE NOT trips.is_open(status) AND NOT ride ? 'fare_pending' AND amount <> 0;

INSERT INTO trips.receipts
SELECT id, coalesce(CASE WHEN status = 'completed' THEN ride #> '{fare,amount}' ELSE ride -> 'cancellation_fee' END::bigint, 0),
       ride #>> '{fare,currency}', (meter -> 'distance_m')::bigint, (meter -> 'duration_s')::bigint, meter ->> 'distance_from',
       (meter -> 'filled_m')::bigint, (meter ->> 'dropped_off_at')::timestamptz,
       (early -> 'booked_m')::bigint, (early -> 'booked_fare')::bigint,
       nullif(concat_ws(' ',
           CASE WHEN meter ? 'dropped_off_at' THEN 'The meter stopped at the drop-off, which was before the trip was closed.' END,
           'The ride ended early, after ' || (meter ->> 'distance_m') || ' m of the ' || (early ->> 'booked_m')
               || ' m booked, so it is priced by the way that was driven.',
           'The GPS did not cover ' || (meter ->> 'filled_m') || ' m of the way, which is estimated.'), '')
FROM trips.trips, LATERAL (SELECT billing -> 'meter', billing -> 'ended_early') AS reading (meter, early)
WHERE NOT trips.is_open(status) AND NOT ride ? 'fare_pending';

ALTER TABLE trips.trips
    ADD fare             bigint, -- what the trip costs if it is completed: its lines and waiting fee, less its discount
    ADD discount         bigint, -- what its voucher takes off
    ADD voucher_amount   bigint, -- the most that its voucher can take off
    ADD waiting_fee      bigint,
    ADD cancellation_fee bigint,
    ADD currency         text,
    ADD fare_lines       trips.fare_line[]; -- as fares/fare.c made them; emptied once the receipt has them

-- Changing a column to its own type fills it while the table is copied once. An UPDATE would leave the table twice as
-- large. A trip that had no tariff gets one whose minimum is its fare, so that it is like any other, and its fare stands.
ALTER TABLE trips.trips
    ALTER fare             TYPE bigint USING (ride #> '{fare,amount}')::bigint,
    ALTER discount         TYPE bigint USING (ride -> 'discount')::bigint,
    ALTER voucher_amount   TYPE bigint USING (billing -> 'voucher')::bigint,
    ALTER waiting_fee      TYPE bigint USING (billing -> 'waiting_fee')::bigint,
    ALTER cancellation_fee TYPE bigint USING (ride -> 'cancellation_fee')::bigint,
    ALTER currency         TYPE text   USING ride #>> '{fare,currency}',
    ALTER fare_lines       TYPE trips.fare_line[]
        USING CASE WHEN trips.is_open(status) OR ride ? 'fare_pending' THEN pg_temp.fare_lines(ride, billing) ELSE '{}' END,
    ALTER ride             TYPE jsonb  USING ride - '{fare, discount, cancellation_fee}'::text[],
    ALTER billing          TYPE jsonb  USING CASE
        WHEN billing ? 'tariff' THEN billing - '{fixed, voucher, waiting_fee, meter, ended_early}'::text[]
        ELSE jsonb_build_object('surcharges', '[]'::jsonb, 'tariff', jsonb_build_object(
            'base', 0, 'per_km', 0, 'per_minute', 0,
            'minimum', (ride #> '{fare,amount}')::bigint + coalesce((ride -> 'discount')::bigint, 0))) END,
    ALTER fare SET NOT NULL, ALTER currency SET NOT NULL, ALTER fare_lines SET NOT NULL, ALTER billing SET NOT NULL;

DROP FUNCTION pg_temp.fare_lines;
ANALYZE trips.trips, trips.receipts, trips.receipt_lines;
