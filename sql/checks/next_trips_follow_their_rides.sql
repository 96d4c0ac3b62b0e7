-- A next trip names the ride that its driver has in progress, and no other trip waits for a ride
SELECT format('trip %s follows %s, and its driver is on %s', trip.id, coalesce(trip.follows_id::text, 'nothing'),
              coalesce(ahead.id::text, 'no other ride'))
FROM trips.trips AS trip
LEFT JOIN trips.trips AS ahead
ON ahead.driver_id = trip.driver_id AND ahead.id <> trip.id AND ahead.status = 'in_progress' AND ahead.product = 'ride'
WHERE trips.has_driver(trip.status)
  AND ahead.id IS DISTINCT FROM CASE WHEN trips.ride_ended_at(trip.follows_id) = 'infinity' THEN trip.follows_id END
