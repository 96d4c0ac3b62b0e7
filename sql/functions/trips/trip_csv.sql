-- An ended trip as a line of CSV.
CREATE OR REPLACE FUNCTION trips.trip_csv(trip trips.trips, timezone text) RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
    currency text := trip.ride #>> '{fare,currency}';
BEGIN
    RETURN array_to_string(ARRAY[
        trip.id::text, to_char(trip.status_since AT TIME ZONE timezone, 'YYYY-MM-DD HH24:MI:SS'),
        flagfall.rfc3339(trip.status_since), trip.status, trip.product, flagfall.csv_text(trip.rider_id),
        flagfall.csv_text(trip.driver_id), flagfall.csv_text(trip.vehicle ->> 'plate'),
        CASE WHEN trip.status = 'completed' THEN coalesce(trip.billing -> 'meter', trip.ride) ->> 'distance_m' END, currency]
        || ARRAY(SELECT flagfall.as_decimal(coalesce(sum(amount), 0)::bigint, currency)
                 FROM unnest(trips.line_kinds()) WITH ORDINALITY AS kinds (kind, place)
                 LEFT JOIN trips.trip_lines(trip) USING (kind) GROUP BY place ORDER BY place)
        || flagfall.as_decimal(trips.amount_due(trip), currency), ',', '') || E'\r\n';
END
$$;
