-- Every trip's lines add up to its fare, or to its cancellation fee
SELECT format('trip %s: the lines come to %s', id, total)
FROM trips.trips AS trip, LATERAL (SELECT coalesce(sum(amount), 0) AS total FROM trips.trip_lines(trip)) AS lines
WHERE total <> CASE WHEN trips.is_open(status) THEN (ride #> '{fare,amount}')::bigint ELSE trips.amount_due(trip) END
