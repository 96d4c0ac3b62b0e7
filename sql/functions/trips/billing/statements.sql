-- Drivers' statements, and ended trips as CSV. Both are sums of stored receipts, over whole days of a city's clock.

-- Returns a driver's totals for a period, in each currency that the city had in it.
CREATE OR REPLACE FUNCTION trips.statement_get(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    refusal flagfall.result := trips.statement_refusal(command);
BEGIN
    IF refusal.outcome IS NOT NULL THEN
        RETURN refusal;
    ELSIF (SELECT count(*) > 3000 FROM trips.statement_trips(command, 3001)) THEN
        RETURN flagfall.refuse('limit_reached', 'The period has over 3,000 trips. Ask for a shorter one.');
    END IF;
    RETURN flagfall.answer('ok', jsonb_build_object(
        'driver_id', flagfall.person_named(command, 'driver_id'), 'city', command -> 'city', 'from', command -> 'from',
        'to', command -> 'to', 'timezone', coalesce(command -> 'timezone_name', command -> 'timezone'), 'totals', ARRAY(
        WITH ended AS (SELECT trip, currency FROM trips.statement_trips(command, 3000) AS trip),
        lines AS (SELECT currency, kind, sum(amount)::bigint AS amount
                  FROM ended, trips.statement_lines(trip, true) GROUP BY 1, 2)
        SELECT jsonb_build_object(
            'currency', currency, 'completed', completed, 'canceled', canceled, 'total', total,
            'total_decimal', flagfall.as_decimal(total, currency),
            'lines', ARRAY(SELECT jsonb_build_object('kind', kind, 'amount', amount,
                                                     'decimal', flagfall.as_decimal(amount, lines.currency))
                           FROM lines WHERE lines.currency = counts.currency ORDER BY kind))
        FROM (SELECT currency, count(*) FILTER (WHERE (trip).status = 'completed') AS completed,
                     count(*) FILTER (WHERE (trip).status <> 'completed') AS canceled,
                     (SELECT coalesce(sum(amount), 0)::bigint FROM lines WHERE lines.currency = ended.currency) AS total
              FROM ended GROUP BY currency) AS counts ORDER BY currency)));
END
$$;

-- Returns a page of a period's trips, as {csv, next}.
CREATE OR REPLACE FUNCTION trips.statement_csv(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    refusal flagfall.result := trips.statement_refusal(command);
    size    integer := command -> 'limit';
    ended   trips.trips[];
BEGIN
    IF refusal.outcome IS NOT NULL THEN
        RETURN refusal;
    END IF;
    ended := ARRAY(SELECT trip FROM trips.statement_trips(command, size + 1) AS trip);
    RETURN flagfall.answer('ok', jsonb_build_object(
        'next', CASE WHEN cardinality(ended) > size THEN (ended[size]).id END,
        'csv', 'trip_id,ended_local,ended_at,status,product,rider_id,driver_id,plate,distance_m,currency,'
            || array_to_string(trips.statement_kinds(), ',') || E',total\r\n' || array_to_string(ARRAY(
                SELECT trips.trip_csv(trip, command ->> 'timezone', command ? 'driver_id')
                FROM unnest(ended[:size]) AS trip), '')));
END
$$;

-- Refuses a period that the caller may not have, or that is not valid. A NULL outcome lets it go on.
CREATE OR REPLACE FUNCTION trips.statement_refusal(command jsonb) RETURNS flagfall.result LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN command ? 'driver_id' AND flagfall.person_named(command, 'driver_id') IS NULL THEN flagfall.answer('not_found')
        WHEN NOT command ? 'timezone' THEN flagfall.invalid_field('city', 'must name a city')
        WHEN (command ->> 'to')::date - (command ->> 'from')::date NOT BETWEEN 0 AND 365
        THEN flagfall.invalid_field('to', 'must be from 0 to 365 days after `from`') END
$$;

-- Returns up to `most` of the trips that ended in a city within a period, in the order of their ends: one driver's,
-- or everybody's. A trip whose fare is not known yet is left out.
CREATE OR REPLACE FUNCTION trips.statement_trips(command jsonb, most integer)
RETURNS SETOF trips.trips LANGUAGE plpgsql STABLE SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    driver   text := flagfall.person_named(command, 'driver_id');
    place    text := command ->> 'city';
    since    timestamptz := (command ->> 'from')::timestamp AT TIME ZONE (command ->> 'timezone');
    till     timestamptz := ((command ->> 'to')::date + 1)::timestamp AT TIME ZONE (command ->> 'timezone');
    after_id uuid := coalesce(flagfall.as_id(command ->> 'after'), '00000000-0000-0000-0000-000000000000');
BEGIN
    since := greatest(since, (SELECT status_since FROM trips.trips WHERE id = after_id));
    RETURN QUERY SELECT * FROM trips.trips
    WHERE NOT trips.is_open(status) AND city = place AND (driver IS NULL OR driver_id = driver)
      AND (status_since, id) > (since, after_id) AND status_since < till AND NOT ride ? 'fare_pending'
    ORDER BY status_since, id LIMIT most;
END
$$;

-- Returns an ended trip's lines on a statement: those of its receipt, less what was refunded or written off. The
-- company bears the cost of a voucher, so on a driver's statement a credit cancels it, unless the rider has been
-- given the voucher back.
CREATE OR REPLACE FUNCTION trips.statement_lines(trip trips.trips, is_for_driver boolean)
RETURNS TABLE (kind text, amount bigint) LANGUAGE sql STABLE AS $$
    WITH receipt AS (SELECT kind, amount FROM trips.receipt_lines WHERE trip_id = trip.id)
    SELECT * FROM receipt
    UNION ALL SELECT 'voucher_credit', -amount FROM receipt WHERE kind = 'voucher' AND is_for_driver AND trip.voucher IS NOT NULL
    UNION ALL SELECT kind, amount
              FROM trips.settlements,
                   LATERAL (VALUES ('refund', -refunded), ('write_off', paid - trips.amount_due(trip))) AS changes (kind, amount)
              WHERE trip_id = trip.id AND amount <> 0
$$;

-- Returns every kind of line that trips.statement_lines() gives, in the order of a CSV file's columns.
CREATE OR REPLACE FUNCTION trips.statement_kinds() RETURNS text[] LANGUAGE sql IMMUTABLE AS $$
    SELECT '{fare, agreed_fare, flat_fare, base, distance, time, minimum, surge, pool_discount, surcharge, waiting,
             voucher, cancellation, voucher_credit, refund, write_off}'::text[]
$$;

-- Returns an ended trip as a line of CSV.
CREATE OR REPLACE FUNCTION trips.trip_csv(trip trips.trips, timezone text, is_for_driver boolean)
RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
    currency   text := trip.currency;
    distance_m text := coalesce((SELECT receipts.distance_m::text FROM trips.receipts WHERE trip_id = trip.id),
                                trip.ride ->> 'distance_m');
BEGIN
    RETURN array_to_string(ARRAY[
        trip.id::text, to_char(trip.status_since AT TIME ZONE timezone, 'YYYY-MM-DD HH24:MI:SS'),
        flagfall.rfc3339(trip.status_since), trip.status, trip.product, flagfall.csv_text(trip.rider_id),
        flagfall.csv_text(trip.driver_id), flagfall.csv_text(trip.vehicle ->> 'plate'),
        CASE WHEN trip.status = 'completed' THEN distance_m END, currency]
        || (SELECT array_agg(flagfall.as_decimal(amount, currency) ORDER BY place)
                   || flagfall.as_decimal(sum(amount)::bigint, currency)
            FROM (SELECT place, coalesce(sum(amount), 0)::bigint AS amount
                  FROM unnest(trips.statement_kinds()) WITH ORDINALITY AS kinds (kind, place)
                  LEFT JOIN trips.statement_lines(trip, is_for_driver) USING (kind) GROUP BY place) AS cells),
        ',', '') || E'\r\n';
END
$$;
