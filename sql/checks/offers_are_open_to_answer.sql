-- A pending offer is of a searching trip, to a driver who is free or whose stops it was planned on, and alone if it is direct
SELECT format('offer %s of a trip that is %s, to driver %s', offer.id, trip.status, to_json(driver.id))
FROM (SELECT *, count(*) OVER (PARTITION BY trip_id) AS of_trip, count(*) OVER (PARTITION BY driver_id) AS to_driver
      FROM trips.offers WHERE status = 'pending') AS offer
JOIN trips.trips AS trip ON trip.id = offer.trip_id
JOIN trips.drivers AS driver ON driver.id = offer.driver_id
WHERE trip.status <> 'searching' OR NOT driver.online
   OR (coalesce(offer.stops_version <> driver.stops_version, driver.stops <> '[]')
       AND NOT (trip.product = 'ride' AND driver.stops = '[]'))
   OR (offer.exclusive AND (of_trip > 1 OR to_driver > 1))
