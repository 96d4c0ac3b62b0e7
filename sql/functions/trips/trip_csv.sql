-- An ended trip as a line of CSV.
CREATE OR REPLACE FUNCTION trips.trip_csv(trip trips.trips, timezone text, is_for_driver boolean)
RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
    currency text := trip.ride #>> '{fare,currency}';
BEGIN
    RETURN array_to_string(ARRAY[
        trip.id::text, to_char(trip.status_since AT TIME ZONE timezone, 'YYYY-MM-DD HH24:MI:SS'),
        flagfall.rfc3339(trip.status_since), trip.status, trip.product, flagfall.csv_text(trip.rider_id),
        flagfall.csv_text(trip.driver_id), flagfall.csv_text(trip.vehicle ->> 'plate'),
        CASE WHEN trip.status = 'completed' THEN coalesce(trip.billing -> 'meter', trip.ride) ->> 'distance_m' END, currency]
        || (SELECT array_agg(flagfall.as_decimal(amount, currency) ORDER BY place)
                   || flagfall.as_decimal(sum(amount)::bigint, currency)
            FROM (SELECT place, coalesce(sum(amount), 0)::bigint AS amount
                  FROM unnest(trips.statement_kinds()) WITH ORDINALITY AS kinds (kind, place)
                  LEFT JOIN trips.statement_lines(trip, is_for_driver) USING (kind) GROUP BY place) AS cells),
        ',', '') || E'\r\n';
END
$$;
