-- Every trip is where its history ends
SELECT format('trip %s is %s at version %s, and its history says %s at %s',
              coalesce(trip.id, last.trip_id), trip.status, trip.version, last.status, last.version)
FROM trips.trips AS trip
FULL JOIN (SELECT DISTINCT ON (trip_id) * FROM trips.events ORDER BY trip_id DESC, version DESC) AS last
ON last.trip_id = trip.id
WHERE (trip.status, trip.version) IS DISTINCT FROM (last.status, last.version)
   OR (trip.status NOT IN ('scheduled', 'searching') AND trip.driver_id IS DISTINCT FROM last.driver_id)
