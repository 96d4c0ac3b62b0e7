-- A completed trip, priced by what geo-svc made of its trail. A fare that was fixed beforehand stands
-- unless the ride ended well short of its drop-off, and the way that was driven costs less.
CREATE OR REPLACE FUNCTION trips.trip_metered(trip trips.trips, reading jsonb)
RETURNS trips.trips LANGUAGE plpgsql STABLE AS $$
DECLARE
    driven_m bigint := (reading -> 'seen_m')::bigint + (reading -> 'filled_m')::bigint;
    is_short boolean := driven_m < 0.8 * (trip.ride -> 'distance_m')::bigint AND (reading -> 'short_m')::bigint
                        > greatest(300, flagfall.distance_m(trip.ride -> 'pickup', trip.ride -> 'dropoff') / 5);
    metered  trips.trips := trip;
BEGIN
    metered.billing := trip.billing - 'fixed' || jsonb_build_object('meter', jsonb_strip_nulls(jsonb_build_object(
        'distance_m', driven_m, 'duration_s', reading -> 'duration_s',
        'distance_from', CASE WHEN reading -> 'has_trail' = 'false' THEN 'estimate'
                              WHEN reading -> 'is_partial' = 'true' THEN 'partial' ELSE 'trail' END,
        'filled_m', nullif(reading -> 'filled_m', '0'))));
    IF is_short THEN
        metered.billing := metered.billing || jsonb_build_object(
            'surcharges', jsonb_path_query_array(trip.billing, '$.surcharges[*] ? (!exists(@.at_dropoff))'),
            'ended_early', jsonb_build_object('booked_m', trip.ride -> 'distance_m', 'booked_fare', trip.ride #> '{fare,amount}'));
    END IF;
    metered := trips.trip_priced(metered);
    IF trip.ride ->> 'pricing' = 'metered' OR (is_short AND trips.trip_gross(metered) < trips.trip_gross(trip)) THEN
        RETURN metered;
    END IF;
    RETURN trip;
END
$$;
