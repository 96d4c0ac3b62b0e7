-- A locked trip, billed for a step that it is about to take.
CREATE OR REPLACE FUNCTION trips.trip_bill(trip trips.trips, rule trips.rules, offer trips.offers, command jsonb)
RETURNS trips.trips LANGUAGE plpgsql STABLE AS $$
DECLARE
    tariff jsonb := trip.billing -> 'tariff';
BEGIN
    IF rule.to_status = 'canceled' THEN
        trip.ride := trip.ride || jsonb_strip_nulls(jsonb_build_object(
            'cancellation_fee', trips.cancellation_fee(trip, rule, command)));
    ELSIF rule.to_status IN ('searching', 'accepted') AND trip.ride ? 'bidding' THEN
        trip.billing := trip.billing || jsonb_build_object(
            'fixed', coalesce(offer.bid, (trip.ride #> '{bidding,price}')::bigint));
        trip := trips.trip_priced(trip);
    ELSIF rule.to_status = 'in_progress' AND trip.product = 'ride' AND tariff -> 'waiting_per_minute' > '0'
          AND trips.car_was_there(trip) THEN
        trip.billing := trip.billing || jsonb_build_object('waiting_fee', round(
            greatest(0, extract(epoch FROM now() - trips.waiting_since(trip))::bigint
                        - (tariff -> 'free_waiting_s')::bigint) * (tariff -> 'waiting_per_minute')::numeric / 60));
        trip := trips.trip_priced(trip);
    ELSIF rule.to_status = 'completed' AND command -> 'meter' ? 'seen_m' THEN
        trip := trips.trip_metered(trip, command -> 'meter');
    ELSIF rule.to_status = 'completed' AND command ? 'meter' THEN
        trip.ride := trip.ride || '{"fare_pending": true}';
    END IF;
    RETURN trip;
END
$$;
