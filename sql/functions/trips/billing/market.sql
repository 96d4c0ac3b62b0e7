-- What trip-svc and market-svc tell each other: the vouchers that riders have bought, what a trip's rider owes, and
-- how much of that was paid in the end.

-- Stores the `vouchers` and `settlements` that market-svc sends. A settlement's `turn` rises when another payment
-- takes over as the one that paid the trip, and within one turn its refunds only grow, so the order in which updates
-- arrive does not matter. A trip whose fare was wholly refunded or written off gives its voucher back.
CREATE OR REPLACE FUNCTION trips.market_updates_store(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
BEGIN
    PERFORM trips.vouchers_store(command -> 'vouchers');
    WITH changed AS (
        INSERT INTO trips.settlements AS known
        SELECT * FROM jsonb_populate_recordset(NULL::trips.settlements, command -> 'settlements') ORDER BY trip_id
        ON CONFLICT (trip_id) DO UPDATE SET paid = excluded.paid, refunded = excluded.refunded, turn = excluded.turn
        WHERE (excluded.turn, excluded.refunded) > (known.turn, known.refunded)
        RETURNING *)
    UPDATE trips.trips SET voucher = NULL
    WHERE id = ANY (ARRAY(SELECT trip_id FROM changed WHERE paid = refunded)) AND voucher IS NOT NULL;
    RETURN flagfall.answer('ok');
END
$$;

-- Stores vouchers. One that is void stays so, in whatever order updates arrive, and no longer takes anything off a
-- trip that is still open.
CREATE OR REPLACE FUNCTION trips.vouchers_store(vouchers jsonb) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    trip trips.trips;
BEGIN
    INSERT INTO trips.vouchers AS known
    SELECT * FROM jsonb_populate_recordset(NULL::trips.vouchers, vouchers) ORDER BY code
    ON CONFLICT (code) DO UPDATE SET is_void = true WHERE excluded.is_void;
    FOR trip IN SELECT * FROM trips.trips
                WHERE voucher = ANY (ARRAY(SELECT code FROM jsonb_populate_recordset(NULL::trips.vouchers, vouchers) WHERE is_void))
                  AND status NOT IN ('canceled', 'expired', 'completed')
                ORDER BY id FOR NO KEY UPDATE LOOP
        trip.voucher_amount := NULL;
        trip := trips.trip_totaled(trip);
        UPDATE trips.trips SET voucher = NULL, voucher_amount = NULL, discount = trip.discount, fare = trip.fare
        WHERE id = trip.id;
    END LOOP;
END
$$;

-- Refuses a new trip the voucher that it names, or returns a NULL outcome.
CREATE OR REPLACE FUNCTION trips.voucher_refusal(trip trips.trips) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    voucher trips.vouchers;
    cause   text;
BEGIN
    SELECT * INTO voucher FROM trips.vouchers WHERE code = trip.voucher AND rider_id = trip.rider_id FOR UPDATE;
    cause := CASE
        WHEN NOT FOUND THEN 'The rider has no such voucher.'
        WHEN voucher.is_void THEN 'The voucher''s order was canceled.'
        WHEN voucher.expires_at <= now() THEN 'The voucher has expired.'
        WHEN voucher.currency <> trip.currency THEN format('The voucher is in %s.', voucher.currency)
        WHEN EXISTS (SELECT FROM trips.trips AS other
                     WHERE other.voucher = trip.voucher AND status NOT IN ('canceled', 'expired'))
        THEN 'The voucher is on another trip.' END;
    RETURN CASE WHEN cause IS NOT NULL THEN flagfall.refuse('voucher_invalid', cause) END;
END
$$;

-- Voids the vouchers of an order whose money is to be given back, unless a trip has one of them. They are stored
-- first, which takes the locks that a booking takes even on vouchers that had not arrived yet.
CREATE OR REPLACE FUNCTION trips.vouchers_recall(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    codes text[] := ARRAY(SELECT jsonb_array_elements(command -> 'vouchers') ->> 'code');
    trip  trips.trips;
BEGIN
    PERFORM trips.vouchers_store(command -> 'vouchers');
    SELECT * INTO trip FROM trips.trips WHERE voucher = ANY (codes) AND status NOT IN ('canceled', 'expired') LIMIT 1;
    IF FOUND THEN
        RETURN flagfall.refuse('voucher_used', format('It is on trip %s, which is %s.', trip.id, replace(trip.status, '_', ' ')));
    END IF;
    UPDATE trips.vouchers SET is_void = true WHERE code = ANY (codes);
    RETURN flagfall.answer('ok');
END
$$;

-- Returns {trip}, with what is owed for one of the caller's trips. The body is empty if there is no such trip.
CREATE OR REPLACE FUNCTION trips.amount_due_get(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    trip trips.trips;
BEGIN
    trip := trips.trip_find(command);
    IF trip.id IS NULL THEN
        RETURN flagfall.answer('ok');
    END IF;
    RETURN flagfall.answer('ok', jsonb_build_object('trip', trips.amount_due_json(trip)));
END
$$;

-- Returns what market-svc needs to take payment for a trip.
CREATE OR REPLACE FUNCTION trips.amount_due_json(trip trips.trips) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT jsonb_build_object(
        'id', trip.id, 'status', trip.status, 'rider_id', trip.rider_id, 'driver_id', trip.driver_id,
        'fare_pending', trip.ride ? 'fare_pending', 'has_spent_voucher', trip.status = 'completed' AND trip.voucher IS NOT NULL,
        'due', trips.money_json(trip, trips.amount_due(trip)))
$$;
