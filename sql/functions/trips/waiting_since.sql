-- From when a car that has arrived has been waiting for its rider.
CREATE OR REPLACE FUNCTION trips.waiting_since(trip trips.trips) RETURNS timestamptz LANGUAGE sql STABLE AS $$
    SELECT greatest(trip.status_since, trip.ready_at, (trip.billing ->> 'back_at')::timestamptz)
$$;
