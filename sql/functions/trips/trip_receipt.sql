-- The itemised bill of one of the caller's trips that has ended.
CREATE OR REPLACE FUNCTION trips.trip_receipt(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    trip     trips.trips;
    currency text;
BEGIN
    SELECT * INTO trip FROM trips.trips WHERE id = flagfall.as_id(command ->> 'trip_id');
    IF NOT trips.trip_is_for(trip, command -> 'caller') THEN
        RETURN flagfall.answer('not_found');
    ELSIF trips.is_open(trip.status) THEN
        RETURN flagfall.refuse('wrong_status', 'The trip has not ended.');
    ELSIF trip.ride ? 'fare_pending' THEN
        RETURN flagfall.answer('fare_pending');
    END IF;
    currency := trip.ride #>> '{fare,currency}';
    RETURN flagfall.answer('ok', jsonb_build_object(
        'trip_id', trip.id, 'status', trip.status, 'ended_at', flagfall.rfc3339(trip.status_since),
        'currency', currency, 'meter', trip.billing -> 'meter', 'total', trips.amount_due(trip),
        'total_decimal', flagfall.as_decimal(trips.amount_due(trip), currency),
        'lines', ARRAY(SELECT jsonb_strip_nulls(to_jsonb(line))
                              || jsonb_build_object('decimal', flagfall.as_decimal(amount, currency))
                       FROM trips.trip_lines(trip) AS line))
        || jsonb_strip_nulls(jsonb_build_object('ended_early', trip.billing -> 'ended_early', 'note', trips.receipt_note(trip))));
END
$$;
