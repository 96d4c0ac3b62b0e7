-- A fare is pending exactly when its trip has been completed and a timer will settle it
SELECT format('trip %s', id) FROM trips.trips
WHERE (ride ? 'fare_pending') <> (status = 'completed' AND deadline_at IS NOT NULL)
