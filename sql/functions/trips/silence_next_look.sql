-- geo-svc forgets a silent driver after a minute, so we ask more often than that.
CREATE OR REPLACE FUNCTION trips.silence_next_look(heard_at timestamptz, dispatch jsonb)
RETURNS timestamptz LANGUAGE sql STABLE AS $$
    SELECT least(heard_at + flagfall.seconds(dispatch -> 'silence_s'), now() + interval '30 s')
$$;
