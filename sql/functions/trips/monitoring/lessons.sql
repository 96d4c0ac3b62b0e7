-- Chooses the completed rides that map-svc learns speeds from.

-- Takes map-svc's list of `cities`, and returns a lesson for the first that has something new: its rides since `after`,
-- among at most 5,000 ended trips. Fewer than five new rides are not sent, since anybody who watched the speeds change
-- could then pick out one of them. People are given as numbers, which only tell them apart.
CREATE OR REPLACE FUNCTION trips.lesson_read(due jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    most      constant integer := 5000;
    least_new constant integer := 5;
    -- A trip's time is that of its transaction's start, so the latest may not have been committed yet.
    lately    constant timestamptz := now() - interval '2 s';
    place     record;
    until     timestamptz;
BEGIN
    FOR place IN SELECT * FROM jsonb_to_recordset(due -> 'cities') AS (city text, after timestamptz, seen_until timestamptz) LOOP
        until := least(lately, (SELECT status_since FROM trips.trips
                                WHERE NOT trips.is_open(status) AND city = place.city AND status_since > place.after
                                ORDER BY status_since OFFSET most - 1 LIMIT 1));
        CONTINUE WHEN until = lately
                  AND (SELECT count(*) FROM trips.timed_rides(place.city, place.seen_until, least_new, until)) < least_new;
        RETURN flagfall.answer('ok', jsonb_build_object(
            'city', place.city, 'until_s', extract(epoch FROM until),
            'rides', jsonb_build_object('after', place.after, 'until', until, 'is_full', until < lately),
            'trips', ARRAY(
                SELECT jsonb_build_array(
                    floor(extract(epoch FROM started_at)), round(duration_s), pickup -> 'lat', pickup -> 'lon',
                    dropoff -> 'lat', dropoff -> 'lon', driven_m, hashtext(driver_id), hashtext(rider_id))
                FROM trips.timed_rides(place.city, place.after, 2 * most, until))));
    END LOOP;
    RETURN flagfall.answer('not_found');
END
$$;
