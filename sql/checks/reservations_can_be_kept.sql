-- A reserved driver is the one in the booking's history, may drive it, and holds no other that overlaps it
SELECT format('trip %s, which is %s, is reserved for driver %s', trip.id, trip.status, to_json(trip.reserved_driver_id))
FROM trips.trips AS trip LEFT JOIN trips.drivers AS driver ON driver.id = trip.reserved_driver_id
WHERE trip.reserved_driver_id IS NOT NULL AND trips.is_open(trip.status) AND (
    trips.has_driver(trip.status) OR NOT trip.ride ? 'pickup_at'
    OR driver.id IS NULL OR driver.id = trip.rider_id OR trips.is_suspended(driver.id)
    OR NOT trips.vehicle_meets(trips.vehicle_of(driver), trip.ride -> 'needs')
    OR driver.id IS DISTINCT FROM (SELECT CASE WHEN action = 'reserve' THEN driver_id END FROM trips.events
                                   WHERE trip_id = trip.id AND action IN ('reserve', 'unreserve') ORDER BY version DESC LIMIT 1)
    OR EXISTS (SELECT FROM trips.reservations_of(driver.id) AS other
               WHERE other.id <> trip.id AND trips.bookings_overlap(trip, other)))
