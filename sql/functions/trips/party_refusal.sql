-- Why a trip may not go ahead for the people who are in it, or a NULL outcome. It is asked on booking, when
-- a booking or an order falls due, and when a driver takes the trip.
CREATE OR REPLACE FUNCTION trips.party_refusal(trip trips.trips) RETURNS flagfall.result LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN trips.is_suspended(trip.rider_id)
            THEN flagfall.refuse('rider_suspended', 'An operator has suspended the rider.')
        WHEN trip.merchant_id IS NOT NULL AND trips.is_suspended(trip.merchant_id)
            THEN flagfall.refuse('merchant_suspended', 'An operator has suspended the merchant.') END
$$;
