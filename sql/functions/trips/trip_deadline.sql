-- When a trip that has just taken its status next needs a timer.
CREATE OR REPLACE FUNCTION trips.trip_deadline(trip trips.trips) RETURNS timestamptz LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN trip.status IN ('accepted', 'arrived') THEN trips.silence_next_look(now(), trip.dispatch)
        WHEN trip.status = 'searching'
        THEN greatest(now(), trip.ready_at) + flagfall.seconds(trip.dispatch -> 'search_s')
        WHEN trip.ride ? 'fare_pending' THEN now()
        WHEN trip.status = 'ordered' THEN now() + flagfall.seconds(trip.ride #> '{delivery,answer_s}')
        WHEN trip.status = 'scheduled'
        THEN greatest(now(), trip.ready_at - flagfall.seconds(
            coalesce(trip.ride #> '{delivery,lead_s}', trip.dispatch -> 'lead_s')))
    END
$$;
