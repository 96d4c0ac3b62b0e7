-- Why a fare is not simply what was quoted or what the trail measured, in a sentence for the rider. Else NULL.
CREATE OR REPLACE FUNCTION trips.receipt_note(trip trips.trips) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT nullif(concat_ws(' ',
        CASE WHEN trip.billing -> 'meter' ? 'dropped_off_at' THEN
            'The meter stopped at the drop-off, which was before the trip was closed.' END,
        CASE WHEN trip.billing ? 'ended_early' THEN format(
            'The ride ended early, after %s m of the %s m booked, so it is priced by the way that was driven.',
            trip.billing #> '{meter,distance_m}', trip.ride -> 'distance_m') END,
        CASE WHEN trip.billing -> 'meter' ? 'filled_m' THEN format(
            'The GPS did not cover %s m of the way, which is estimated.', trip.billing #> '{meter,filled_m}') END), '')
$$;
