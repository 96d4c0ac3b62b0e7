-- Whether a trip has had its status for so long that somebody should look at it.
CREATE OR REPLACE FUNCTION trips.trip_is_stuck(trip trips.trips) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT now() > greatest(trip.status_since, trip.ready_at) + CASE trip.status
        WHEN 'searching' THEN flagfall.seconds(trip.dispatch -> 'search_s') / 2
        WHEN 'accepted' THEN interval '30 minutes'
        WHEN 'arrived' THEN flagfall.seconds(trip.dispatch -> 'no_show_s') + interval '5 minutes'
        WHEN 'in_progress' THEN 2 * flagfall.seconds(trip.ride -> 'duration_s') + interval '20 minutes'
    END
$$;
