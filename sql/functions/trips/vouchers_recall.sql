-- Voids the vouchers of an order whose money is to be given back, unless a trip has one of them. Storing them
-- first takes the locks that a booking takes, even on those that had not arrived yet.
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
