-- A completed trip, priced by what geo-svc made of its trail. A fare that was fixed beforehand stands
-- unless the ride fell well short of what was booked, and the way that was driven costs less. A ride falls
-- short if it ends far from its drop-off, or its car was never seen at the pickup. A phone that an operator
-- has overruled is believed only if it shows the car moving.
CREATE OR REPLACE FUNCTION trips.trip_metered(trip trips.trips, reading jsonb)
RETURNS trips.trips LANGUAGE plpgsql STABLE AS $$
DECLARE
    driven_m bigint := (reading -> 'seen_m')::bigint + (reading -> 'filled_m')::bigint;
    short_m  bigint := reading -> 'short_m';
    booked_m bigint := trip.ride -> 'distance_m';
    metered  trips.trips := trip;
BEGIN
    metered.billing := trip.billing - 'fixed' || jsonb_build_object('meter', jsonb_strip_nulls(jsonb_build_object(
        'distance_m', driven_m, 'duration_s', reading -> 'duration_s',
        'distance_from', CASE WHEN reading -> 'has_trail' = 'false' THEN 'estimate'
                              WHEN reading -> 'is_partial' = 'true' THEN 'partial' ELSE 'trail' END,
        'filled_m', nullif(reading -> 'filled_m', '0'), 'dropped_off_at', trip.billing -> 'dropped_off_at')));
    -- A ride that ended elsewhere pays the surcharges of that place, if the car was seen to get there.
    IF short_m > 300 AND NOT trip.billing ? 'surcharges_are_fixed' THEN
        metered.billing := metered.billing || jsonb_build_object('surcharges',
            jsonb_path_query_array(trip.billing, '$.surcharges[*] ? (!exists(@.at_dropoff))') || to_jsonb(ARRAY(
                SELECT jsonb_build_object('name', name, 'amount', dropoff_surcharge)
                FROM jsonb_to_recordset(reading -> 'end_zones') AS (name text, dropoff_surcharge bigint)
                WHERE dropoff_surcharge > 0 AND driven_m > 0 AND reading -> 'has_trail' = 'true')));
    END IF;
    metered := trips.trip_priced(metered);
    IF trip.ride ->> 'pricing' = 'metered' THEN
        RETURN metered;
    ELSIF (short_m <= greatest(300, flagfall.distance_m(trip.ride -> 'pickup', trip.ride -> 'dropoff') / 5)
           AND (trip.billing ->> 'car' <> 'tracked' OR driven_m >= 0.5 * booked_m))
          OR (trip.billing ->> 'car' = 'vouched' AND (reading -> 'seen_m')::bigint < 150)
          OR driven_m >= 0.8 * booked_m OR trips.trip_gross(metered) >= trips.trip_gross(trip) THEN
        RETURN trip;
    END IF;
    metered.billing := metered.billing || jsonb_build_object('ended_early', jsonb_build_object(
        'booked_m', booked_m, 'booked_fare', trip.ride #> '{fare,amount}'));
    RETURN metered;
END
$$;
