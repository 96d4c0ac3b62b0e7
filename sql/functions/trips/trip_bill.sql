-- A locked trip, billed for a step that it is about to take. Only one whose billing `varies` need be.
CREATE OR REPLACE FUNCTION trips.trip_bill(trip trips.trips, rule trips.rules, offer trips.offers, command jsonb)
RETURNS trips.trips LANGUAGE plpgsql STABLE AS $$
DECLARE
    tariff  jsonb := trip.billing -> 'tariff';
    spent_s bigint := extract(epoch FROM now() - greatest(trip.status_since, trip.ready_at));
BEGIN
    IF rule.to_status = 'canceled' THEN
        IF trips.cancellation_is_charged(trip, rule) THEN
            trip.ride := trip.ride || jsonb_build_object('cancellation_fee', tariff -> 'cancellation_fee');
        END IF;
        RETURN trip;
    ELSIF rule.to_status IN ('searching', 'accepted') AND trip.ride ? 'bidding' THEN
        trip.billing := trip.billing || jsonb_build_object(
            'fixed', coalesce(offer.bid, (trip.ride #> '{bidding,price}')::bigint));
    ELSIF rule.to_status = 'in_progress' AND trip.product = 'ride' THEN
        trip.billing := trip.billing || jsonb_build_object('waiting_fee', round(
            greatest(0, spent_s - (tariff -> 'free_waiting_s')::bigint) * (tariff -> 'waiting_per_minute')::numeric / 60));
    ELSIF rule.to_status = 'completed' AND trip.ride ->> 'pricing' = 'metered' THEN
        trip.billing := trip.billing || jsonb_build_object('meter', jsonb_build_object(
            'duration_s', extract(epoch FROM now() - trip.status_since)::bigint,
            'distance_m', coalesce(command #> '{meter,distance_m}', trip.ride -> 'distance_m'),
            'distance_from', CASE WHEN command -> 'meter' ? 'distance_m' THEN 'trail' ELSE 'estimate' END));
    END IF;
    RETURN trips.trip_priced(trip);
END
$$;
