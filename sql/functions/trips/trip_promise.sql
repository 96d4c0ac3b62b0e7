-- A shared trip with the times that it holds once it has taken a status. A promise follows the
-- trip's terms, unless even the empty car that took it cannot keep those.
CREATE OR REPLACE FUNCTION trips.trip_promise(trip trips.trips, status text, offer trips.offers, command jsonb)
RETURNS trips.trips LANGUAGE plpgsql STABLE AS $$
DECLARE
    arrival timestamptz := now() + coalesce(flagfall.seconds(offer.match -> 'pickup_eta_s'), '0');
    direct  interval := flagfall.seconds(trip.ride -> 'duration_s');
BEGIN
    IF status = 'scheduled' THEN
        trip.ready_at := greatest(now(), (command ->> 'ready_at')::timestamptz);
    ELSIF status = 'searching' THEN
        trip.pickup_by := NULL;
        trip.dropoff_by := NULL;
    ELSIF status = 'accepted' AND trip.product = 'delivery' THEN
        trip.dropoff_by := greatest(trip.ready_at + flagfall.seconds(trip.ride #> '{delivery,freshness_s}'),
                                    CASE WHEN offer.stops IS NULL THEN arrival + direct END);
    ELSIF status = 'accepted' THEN
        trip.pickup_by := greatest(trip.status_since + flagfall.seconds(trip.ride #> '{pool,wait_s}'),
                                   CASE WHEN offer.stops IS NULL THEN arrival END);
    ELSIF status = 'in_progress' AND trip.product = 'pool' THEN
        trip.dropoff_by := now() + direct + flagfall.seconds(trip.ride #> '{pool,detour_s}');
    END IF;
    RETURN trip;
END
$$;
