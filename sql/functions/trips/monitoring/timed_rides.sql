-- The rides whose real time says how long their way takes. Quotes are judged by them, and speeds are learned from them.

-- Returns up to `most` of a city's rides that were closed after a time, oldest first. It leaves out every trip whose
-- time from `start` to `complete` may not be that of driving from its pickup to its drop-off:
--   a pooled ride or a delivery, which may have served others on the way;
--   one whose car has a position but was not seen at the pickup, or whose phone an operator overruled;
--   one that ended early or elsewhere, or whose trail has not been read yet;
--   one that an operator closed, since that may be long after the rider got out;
--   one that has been erased, and so has no places.
-- `ended_at` is when the trip was closed, which is the time to pass as the next `after`. `duration_s` ends at the
-- drop-off, which may be earlier. `driven_m` is NULL unless the fare went by a meter whose trail had no gaps.
CREATE OR REPLACE FUNCTION trips.timed_rides(city text, after timestamptz, most integer, until timestamptz = 'infinity')
RETURNS TABLE (ended_at timestamptz, started_at timestamptz, duration_s double precision, quoted_s integer,
               driver_id text, rider_id text, pickup jsonb, dropoff jsonb, driven_m bigint)
LANGUAGE sql STABLE AS $$
    SELECT trip.status_since, steps.started_at,
           extract(epoch FROM coalesce((trip.billing ->> 'dropped_off_at')::timestamptz, trip.status_since)
                              - steps.started_at)::double precision,
           (trip.ride -> 'duration_s')::integer, trip.driver_id, trip.rider_id, trip.ride -> 'pickup', trip.ride -> 'dropoff',
           CASE WHEN receipt.distance_from = 'trail' THEN receipt.distance_m END
    FROM trips.trips AS trip,
         -- The LIMIT and the aggregates keep these as look-ups by key, so that the trips are read in the index's order.
         -- A trip whose fare is pending has no receipt yet.
         LATERAL (SELECT * FROM trips.receipts WHERE trip_id = trip.id LIMIT 1) AS receipt,
         LATERAL (SELECT max(at) FILTER (WHERE action = 'start') AS started_at,
                         bool_or(action = 'complete' AND actor = 'driver') AS is_closed_by_driver
                  FROM trips.events WHERE trip_id = trip.id) AS steps
    WHERE NOT trips.is_open(trip.status) AND trip.city = timed_rides.city AND trip.status_since > after
      AND trip.status_since <= until
      AND trip.status = 'completed' AND trip.product = 'ride' AND NOT trip.ride ? 'erased'
      AND coalesce(trip.billing ->> 'car', 'at_pickup') = 'at_pickup'
      AND NOT trip.billing ? 'ended_elsewhere' AND receipt.booked_m IS NULL AND steps.is_closed_by_driver
    ORDER BY trip.status_since, trip.id LIMIT most
$$;
