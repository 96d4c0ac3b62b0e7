-- When a trip's present driver took it, in Unix milliseconds.
CREATE OR REPLACE FUNCTION trips.accepted_ms(trip uuid) RETURNS bigint LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT floor(extract(epoch FROM at) * 1000) FROM trips.events
            WHERE trip_id = trip AND status = 'accepted' ORDER BY version DESC LIMIT 1);
END
$$;
