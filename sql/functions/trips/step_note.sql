-- What trip-svc counts and logs of the step that left a trip as it is. `driver` may have just lost it.
-- Every value is text, which is the cheapest object to build.
CREATE OR REPLACE FUNCTION trips.step_note(trip trips.trips, action text, actor text, driver text)
RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT jsonb_object('{trip_id, action, actor, city, rider_id, driver_id, merchant_id, outcome, waited_s}', ARRAY[
        trip.id::text, action, actor, trip.city, trip.rider_id, driver, trip.merchant_id,
        CASE WHEN trip.version = 1 THEN 'requested' WHEN action = 'release' THEN 'released' WHEN action = 'settle' THEN 'settled'
             WHEN trip.status = 'searching' THEN 'reopened' ELSE trip.status END,
        CASE WHEN trip.version = 2 AND trip.status = 'accepted'
             THEN extract(epoch FROM trip.status_since - trip.created_at)::text END])
$$;
