-- Every search and every offer ends, within 15 s of its time
SELECT format('trip %s should have stopped searching at %s', id, flagfall.rfc3339(deadline_at))
FROM trips.trips
WHERE status = 'searching'
  AND (deadline_at + flagfall.seconds(dispatch -> 'offer_s') >= now() - interval '15 s') IS NOT TRUE
UNION ALL
SELECT format('offer %s should have expired at %s', id, flagfall.rfc3339(expires_at))
FROM trips.offers WHERE status = 'pending' AND expires_at < now() - interval '15 s'
