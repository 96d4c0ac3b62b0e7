-- Next trips. A next trip is an accepted ride whose driver has another ride in progress, which its `follows_id` names.
-- The end of that ride writes nothing to the next trip or to an offer of one, so no step locks two trips, and an
-- ordinary ride never looks for a follower. Instead the next trip looks at the ride that it follows.

-- Returns when a ride ended, or 'infinity' if it has not. NULL gives NULL, without a query.
CREATE OR REPLACE FUNCTION trips.ride_ended_at(ride_id uuid) RETURNS timestamptz LANGUAGE plpgsql STABLE STRICT AS $$
BEGIN
    RETURN (SELECT CASE WHEN trips.is_open(status) THEN 'infinity' ELSE status_since END FROM trips.trips WHERE id = ride_id);
END
$$;

-- Says whether a trip's driver is still on the ride before it.
CREATE OR REPLACE FUNCTION trips.trip_is_behind(trip trips.trips) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT trip.follows_id IS NOT NULL AND trip.status = 'accepted' AND trips.ride_ended_at(trip.follows_id) = 'infinity'
$$;

-- Says whether accepting an offer of a trip would make that a next trip.
CREATE OR REPLACE FUNCTION trips.offer_is_next(offer trips.offers, trip trips.trips) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT offer.stops IS NOT NULL AND trip.product = 'ride' AND offer.stops #>> '{0,kind}' = 'dropoff'
       AND trips.ride_ended_at((offer.stops #>> '{0,trip_id}')::uuid) = 'infinity'
$$;

-- Returns the time from which a driver who took a trip was driving for it, or 'infinity' if they are not yet.
CREATE OR REPLACE FUNCTION trips.driver_free_at(taken trips.events) RETURNS timestamptz LANGUAGE sql STABLE AS $$
    SELECT greatest(taken.at, trips.ride_ended_at(taken.follows_id))
$$;

-- Returns the arrival that a ride's present driver promised on taking it, or the booked time if that is later. A driver
-- whom an operator chose has no estimated arrival, and is expected within ten minutes.
CREATE OR REPLACE FUNCTION trips.arrival_promised(trip trips.trips) RETURNS timestamptz LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT greatest(at + flagfall.seconds(coalesce(match -> 'pickup_eta_s', '600')), trip.ready_at)
            FROM trips.events WHERE trip_id = trip.id AND status = 'accepted' ORDER BY version DESC LIMIT 1);
END
$$;

-- Returns {finishing_another_ride, pickup_expected_at} for an accepted next trip or booking, and NULL for any other
-- trip. The time is null once no review keeps it true.
CREATE OR REPLACE FUNCTION trips.eta_json(trip trips.trips) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN trip.pickup_expected_at IS NOT NULL THEN jsonb_build_object(
        'finishing_another_ride', trips.trip_is_behind(trip),
        'pickup_expected_at', CASE WHEN trips.trip_is_held(trip) THEN flagfall.rfc3339(trip.pickup_expected_at) END) END
$$;
