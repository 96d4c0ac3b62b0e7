-- The calling merchant's open orders, oldest first: at most 500, and without their items, since
-- a stream sends the whole list at every change.
CREATE OR REPLACE FUNCTION trips.merchant_orders(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN flagfall.answer('ok', jsonb_build_object('trips', ARRAY(
        SELECT trips.trip_json(trip, command -> 'caller') #- '{order,items}' FROM trips.trips AS trip
        WHERE merchant_id = command #>> '{caller,id}' AND trips.is_open(status) ORDER BY id LIMIT 500)));
END
$$;
