-- Every wait, search and offer ends, within 15 s of its time
SELECT format('trip %s should have stopped being %s at %s', id, status, flagfall.rfc3339(deadline_at))
FROM trips.trips
WHERE status IN ('ordered', 'scheduled', 'searching')
  AND (deadline_at + flagfall.seconds(dispatch -> 'offer_s') >= now() - interval '15 s') IS NOT TRUE
UNION ALL
SELECT format('offer %s should have expired at %s', id, flagfall.rfc3339(expires_at))
FROM trips.offers WHERE status = 'pending' AND expires_at < now() - interval '15 s'
