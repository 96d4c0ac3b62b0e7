-- Receipts. Each is stored in the transaction that ends its trip or settles its pending fare, and never changes.

-- Says whether a trip has ended and its fare is known, which is exactly when it has a receipt.
CREATE OR REPLACE FUNCTION trips.is_final(trip trips.trips) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT NOT trips.is_open(trip.status) AND NOT trip.ride ? 'fare_pending'
$$;

-- Stores the receipts of those of these trips that a step has just made final.
CREATE OR REPLACE FUNCTION trips.receipts_issue(moved trips.trips[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    WITH final AS (
        SELECT id, currency, trips.amount_due(trip) AS total, trips.trip_charges(trip) AS lines,
               jsonb_populate_record(NULL::trips.receipts, billing -> 'meter') AS meter
        FROM unnest(moved) AS trip WHERE trips.is_final(trip)
    ), lines AS (
        INSERT INTO trips.receipt_lines (trip_id, amount, number, kind, name)
        SELECT id, amount, ordinality, kind, name FROM final, unnest(lines) WITH ORDINALITY WHERE amount <> 0
    )
    INSERT INTO trips.receipts (trip_id, currency, total, distance_m, duration_s, distance_from, filled_m, dropped_off_at,
                                booked_m, booked_fare, note)
    SELECT id, currency, total, (meter).distance_m, (meter).duration_s, (meter).distance_from, (meter).filled_m,
           (meter).dropped_off_at, (meter).booked_m, (meter).booked_fare,
           CASE WHEN (meter).distance_from IS NOT NULL THEN trips.receipt_note(meter) END
    FROM final;
END
$$;

-- Explains to the rider why a fare is not simply what was quoted or what the trail measured. Returns NULL if it is.
CREATE OR REPLACE FUNCTION trips.receipt_note(receipt trips.receipts) RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN nullif(concat_ws(' ',
        CASE WHEN receipt.dropped_off_at IS NOT NULL THEN
            'The meter stopped at the drop-off, which was before the trip was closed.' END,
        CASE WHEN receipt.booked_m IS NOT NULL THEN format(
            'The ride ended early, after %s m of the %s m booked, so it is priced by the way that was driven.',
            receipt.distance_m, receipt.booked_m) END,
        CASE WHEN receipt.filled_m IS NOT NULL THEN format(
            'The GPS did not cover %s m of the way, which is estimated.', receipt.filled_m) END), '');
END
$$;

-- Returns the receipt of one of the caller's trips.
CREATE OR REPLACE FUNCTION trips.trip_receipt(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    trip    trips.trips;
    receipt trips.receipts;
BEGIN
    trip := trips.trip_find(command);
    IF trip.id IS NULL THEN
        RETURN flagfall.answer('not_found');
    ELSIF trips.is_open(trip.status) THEN
        RETURN flagfall.refuse('wrong_status', 'The trip has not ended.');
    ELSIF trip.ride ? 'fare_pending' THEN
        RETURN flagfall.answer('fare_pending');
    END IF;
    SELECT * INTO STRICT receipt FROM trips.receipts WHERE trip_id = trip.id;
    RETURN flagfall.answer('ok', trips.receipt_json(receipt) || jsonb_build_object(
        'status', trip.status, 'ended_at', flagfall.rfc3339(trip.status_since)));
END
$$;

-- Returns a receipt as the API shows it.
CREATE OR REPLACE FUNCTION trips.receipt_json(receipt trips.receipts) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT jsonb_build_object(
        'trip_id', receipt.trip_id, 'currency', receipt.currency, 'total', receipt.total,
        'total_decimal', flagfall.as_decimal(receipt.total, receipt.currency),
        'lines', ARRAY(SELECT jsonb_strip_nulls(jsonb_build_object('kind', kind, 'name', name, 'amount', amount,
                                                                   'decimal', flagfall.as_decimal(amount, receipt.currency)))
                       FROM trips.receipt_lines WHERE trip_id = receipt.trip_id ORDER BY number),
        'meter', CASE WHEN receipt.distance_from IS NOT NULL THEN jsonb_strip_nulls(jsonb_build_object(
            'distance_m', receipt.distance_m, 'duration_s', receipt.duration_s, 'distance_from', receipt.distance_from,
            'filled_m', receipt.filled_m, 'dropped_off_at', flagfall.rfc3339(receipt.dropped_off_at))) END)
    || jsonb_strip_nulls(jsonb_build_object('note', receipt.note, 'ended_early', CASE WHEN receipt.booked_m IS NOT NULL
        THEN jsonb_build_object('booked_m', receipt.booked_m, 'booked_fare', receipt.booked_fare) END))
$$;
