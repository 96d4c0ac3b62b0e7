-- What trip-svc counts and logs of the step that left a trip as it is. `driver` may have just lost it.
CREATE OR REPLACE FUNCTION trips.step_note(trip trips.trips, action text, actor text, driver text)
RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT jsonb_build_object(
        'trip_id', trip.id, 'action', action, 'actor', actor,
        'city', trip.city, 'rider_id', trip.rider_id, 'driver_id', driver,
        'outcome', CASE WHEN trip.version = 1 THEN 'requested' WHEN trip.status = 'searching' THEN 'reopened'
                        ELSE trip.status END,
        'waited_s', CASE WHEN trip.version = 2 AND trip.status = 'accepted'
                         THEN extract(epoch FROM trip.status_since - trip.created_at) END)
$$;
