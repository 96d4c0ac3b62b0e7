-- A trip whose meter stops at the time that `complete` gives, since that call may have been held up by an outage or a
-- lost network. A time outside the ride comes from a wrong clock, and one of the last seconds says nothing new.
CREATE OR REPLACE FUNCTION trips.trip_dropped_off(trip trips.trips, at timestamptz)
RETURNS trips.trips LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF trip.status = 'in_progress' AND at BETWEEN trip.status_since AND now() - interval '5 s' THEN
        trip.billing := trip.billing || jsonb_build_object('dropped_off_at', flagfall.rfc3339(at));
    END IF;
    RETURN trip;
END
$$;
