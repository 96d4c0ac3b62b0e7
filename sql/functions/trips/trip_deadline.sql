-- When a trip that has just taken a status next needs a timer.
CREATE OR REPLACE FUNCTION trips.trip_deadline(status text, dispatch jsonb)
RETURNS timestamptz LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN status = 'searching' THEN now() + flagfall.seconds(dispatch -> 'search_s')
        WHEN status IN ('accepted', 'arrived') THEN trips.silence_next_look(now(), dispatch)
    END
$$;
