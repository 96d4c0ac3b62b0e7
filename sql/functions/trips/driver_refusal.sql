-- Why a locked driver cannot take a trip, or NULL. One who has stops can take it only by an offer
-- that was planned around exactly those.
CREATE OR REPLACE FUNCTION trips.driver_refusal(driver trips.drivers, trip trips.trips, offer trips.offers)
RETURNS text LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN offer.stops IS NULL AND driver.stops <> '[]' THEN 'driver_busy'
        WHEN offer.stops_version <> driver.stops_version THEN 'stops_changed'
        WHEN driver.online IS NOT TRUE OR driver.id = trip.rider_id OR trips.is_suspended(driver.id)
        THEN 'driver_unavailable'
        WHEN NOT (trip.ride #> '{needs,classes}' @> (trips.vehicle_of(driver) -> 'class')
                  AND trip.ride #> '{needs,seats}' <= trips.vehicle_of(driver) -> 'seats'
                  AND trip.ride #> '{needs,features}' <@ (trips.vehicle_of(driver) -> 'features'))
        THEN 'vehicle_unsuitable'
        WHEN offer.stops IS NOT NULL AND NOT trips.stops_fit(offer.stops, driver) THEN 'vehicle_full'
    END
$$;
