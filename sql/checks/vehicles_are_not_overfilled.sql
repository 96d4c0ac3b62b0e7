-- A driver has one ride and at most one next, or shared trips that fit the vehicle at every stop
SELECT format('driver %s has trips %s', to_json(driver_id), array_agg(id))
FROM trips.trips WHERE trips.has_driver(status) GROUP BY driver_id
HAVING count(*) > 1 AND bool_or(product = 'ride')
   AND NOT (bool_and(product = 'ride') AND array_agg(status ORDER BY status) = '{accepted,in_progress}')
UNION ALL
SELECT format('driver %s has stops that do not fit the vehicle', to_json(id))
FROM trips.drivers AS driver WHERE stops <> '[]' AND NOT trips.stops_fit(stops, driver)
