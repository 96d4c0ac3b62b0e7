-- Takes in vouchers from market-svc. One that is void stays so, in whatever order the news comes, and takes
-- nothing off a trip that is still open.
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
        trip.billing := trip.billing - 'voucher';
        UPDATE trips.trips SET voucher = NULL, billing = trip.billing, ride = (trips.trip_priced(trip)).ride WHERE id = trip.id;
    END LOOP;
END
$$;
