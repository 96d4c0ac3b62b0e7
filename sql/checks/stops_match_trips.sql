-- A driver's stops are those of their trips
SELECT format('driver %s, trip %s: has stops %s, and needs %s', to_json(driver_id), trip_id, held.kinds, owed.kinds)
FROM (SELECT id AS driver_id, stop ->> 'trip_id' AS trip_id, array_agg(stop ->> 'kind' ORDER BY place) AS kinds
      FROM trips.drivers, jsonb_array_elements(stops) WITH ORDINALITY AS listed (stop, place) GROUP BY 1, 2) AS held
FULL JOIN (SELECT driver_id, id::text AS trip_id,
                  CASE status WHEN 'in_progress' THEN '{dropoff}' ELSE '{pickup,dropoff}' END::text[] AS kinds
           FROM trips.trips WHERE trips.has_driver(status)) AS owed USING (driver_id, trip_id)
WHERE held.kinds IS DISTINCT FROM owed.kinds
