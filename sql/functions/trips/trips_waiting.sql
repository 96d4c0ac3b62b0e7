-- The trips that want an offer now, in the cities that a copy of dispatch-svc leads.
CREATE OR REPLACE FUNCTION trips.trips_waiting(leader text) RETURNS SETOF trips.trips LANGUAGE sql STABLE AS $$
    SELECT * FROM trips.trips AS trip
    WHERE status = 'searching' AND coalesce(paused_until, '-infinity') <= now() AND deadline_at > now()
      AND city IN (SELECT city FROM trips.leases WHERE holder = leader)
      AND NOT EXISTS (SELECT FROM trips.offers WHERE trip_id = trip.id AND refusal IS NULL OFFSET 0)
$$;
