-- A page of a period's trips, as {csv, next}.
CREATE OR REPLACE FUNCTION trips.period_csv(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    hitch flagfall.result := trips.period_refusal(command);
    size  integer := command -> 'limit';
    ended trips.trips[];
BEGIN
    IF hitch.outcome IS NOT NULL THEN
        RETURN hitch;
    END IF;
    ended := ARRAY(SELECT trip FROM trips.period_trips(command, size + 1) AS trip);
    RETURN flagfall.answer('ok', jsonb_build_object(
        'next', CASE WHEN cardinality(ended) > size THEN (ended[size]).id END,
        'csv', 'trip_id,ended_local,ended_at,status,product,rider_id,driver_id,plate,distance_m,currency,'
            || array_to_string(trips.statement_kinds(), ',') || E',total\r\n' || array_to_string(ARRAY(
                SELECT trips.trip_csv(trip, command ->> 'timezone', command ? 'driver_id')
                FROM unnest(ended[:size]) AS trip), '')));
END
$$;
