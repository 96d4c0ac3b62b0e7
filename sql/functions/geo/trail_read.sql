-- {fixes}, in base64: all that were stored for a driver from a little before `from`, since a phone's
-- clock may be ahead, until an hour after `to`, since a backlog may be late.
CREATE OR REPLACE FUNCTION geo.trail_read(span jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN flagfall.answer('ok', jsonb_build_object('fixes', (
        SELECT encode(string_agg(fixes, ''), 'base64') FROM (
            SELECT fixes, sum(length(fixes)) OVER (ORDER BY stored_at ROWS UNBOUNDED PRECEDING) AS bytes FROM geo.trails
            WHERE driver_id = span ->> 'driver_id'
              AND stored_at BETWEEN (span ->> 'from')::timestamptz - interval '5 minutes'
                                AND (span ->> 'to')::timestamptz + interval '1 hour') AS parts
        WHERE bytes <= (span -> 'bytes_max')::integer)));
END
$$;
