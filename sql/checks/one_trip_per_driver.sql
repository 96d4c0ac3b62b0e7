-- A driver has at most one trip
SELECT format('driver %s has trips %s', to_json(driver_id), array_agg(id))
FROM trips.trips WHERE trips.has_driver(status) GROUP BY driver_id HAVING count(*) > 1
