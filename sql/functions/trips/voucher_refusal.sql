-- Why a new trip cannot have the voucher that it names, or a NULL outcome.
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
        WHEN voucher.currency <> trip.ride #>> '{fare,currency}' THEN format('The voucher is in %s.', voucher.currency)
        WHEN EXISTS (SELECT FROM trips.trips AS other
                     WHERE other.voucher = trip.voucher AND status NOT IN ('canceled', 'expired'))
        THEN 'The voucher is on another trip.' END;
    RETURN CASE WHEN cause IS NOT NULL THEN flagfall.refuse('voucher_invalid', cause) END;
END
$$;
