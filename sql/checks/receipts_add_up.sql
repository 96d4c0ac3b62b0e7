-- Every ended trip has a receipt whose lines add up to its fare, or to its cancellation fee
SELECT format('trip %s: it owes %s, its receipt says %s, and the lines come to %s', id, trips.amount_due(trip), total, summed)
FROM trips.trips AS trip LEFT JOIN trips.receipts ON receipts.trip_id = id,
LATERAL (SELECT coalesce(sum(amount), 0) AS summed FROM trips.receipt_lines WHERE receipt_lines.trip_id = id) AS lines
WHERE trips.is_final(trip) AND (total = summed AND total = trips.amount_due(trip)) IS NOT TRUE
UNION ALL
SELECT format('trip %s: it has not been billed, but has a receipt or lines that miss its fare', id) FROM trips.trips AS trip
WHERE NOT trips.is_final(trip)
  AND (fare <> (trips.trip_totaled(trip)).fare OR EXISTS (SELECT FROM trips.receipts WHERE trip_id = id))
UNION ALL
SELECT format('trip %s: statements have no column for its line %s', trip_id, to_json(kind)) FROM trips.receipt_lines
WHERE kind <> ALL (trips.statement_kinds())
