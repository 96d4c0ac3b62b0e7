-- The bids that a trip's rider could take now, cheapest first.
CREATE OR REPLACE FUNCTION trips.bids_open(trip trips.trips) RETURNS jsonb[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(SELECT trips.bid_json(offer, trip) FROM trips.offers AS offer
                 WHERE trip_id = trip.id AND refusal IS NULL AND bid IS NOT NULL AND expires_at > now()
                 ORDER BY bid, distance_m, id);
END
$$;
