-- Why a person cannot be erased now, or NULL. The minute lets geo-svc store the fixes that it holds, and
-- Redis forget who lost an offer.
CREATE OR REPLACE FUNCTION trips.erasure_obstacle(person text) RETURNS text LANGUAGE sql STABLE AS $$
    WITH theirs AS (SELECT id, status, status_since, ride ? 'fare_pending' AS is_unpriced
                    FROM trips.trips WHERE person IN (rider_id, driver_id, merchant_id))
    SELECT CASE
        WHEN EXISTS (SELECT FROM theirs WHERE trips.is_open(status)) THEN 'The person has a trip under way.'
        WHEN EXISTS (SELECT FROM theirs WHERE is_unpriced) THEN 'The fare of one of the person''s trips is not known yet.'
        WHEN EXISTS (SELECT FROM trips.offers WHERE driver_id = person AND status = 'pending')
        THEN 'The person has an offer or a fare bid open.'
        WHEN EXISTS (SELECT FROM trips.alarms
                     WHERE closed_at IS NULL AND (person_id = person OR trip_id IN (SELECT id FROM theirs)))
        THEN 'An alarm on one of the person''s trips is open.'
        WHEN EXISTS (SELECT FROM theirs WHERE status_since > now() - interval '1 minute')
          OR (SELECT expires_at FROM trips.offers WHERE driver_id = person ORDER BY id DESC LIMIT 1) > now() - interval '1 minute'
        THEN 'The person had a trip or an offer within the last minute. Try again shortly.' END
$$;
