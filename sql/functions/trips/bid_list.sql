-- The open bids on one of the caller's trips.
CREATE OR REPLACE FUNCTION trips.bid_list(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    trip trips.trips;
BEGIN
    SELECT * INTO trip FROM trips.trips WHERE id = flagfall.as_id(command ->> 'trip_id');
    IF NOT trips.trip_is_for(trip, command -> 'caller') THEN
        RETURN flagfall.answer('not_found');
    END IF;
    RETURN flagfall.answer('ok', jsonb_build_object('bids', trips.bids_open(trip)));
END
$$;
