-- Why a locked driver cannot take a trip, or NULL.
CREATE OR REPLACE FUNCTION trips.driver_refusal(driver trips.drivers, trip trips.trips)
RETURNS text LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN driver.stops <> '[]' THEN 'driver_busy'
        WHEN driver.online IS NOT TRUE OR driver.id = trip.rider_id OR trips.is_suspended(driver.id)
        THEN 'driver_unavailable'
        WHEN NOT (trip.ride #> '{needs,classes}' @> (trips.vehicle_of(driver) -> 'class')
                  AND trip.ride #> '{needs,seats}' <= trips.vehicle_of(driver) -> 'seats'
                  AND trip.ride #> '{needs,features}' <@ (trips.vehicle_of(driver) -> 'features'))
        THEN 'vehicle_unsuitable'
    END
$$;
