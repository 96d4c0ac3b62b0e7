-- Whether a car's last position shows it within reach of a place: true, false, or NULL if it cannot say.
-- A place is a pin on a map, perhaps inside a station, so a car within 300 m is there. It is known to be
-- elsewhere only if a poor fix cannot explain the distance, nor the driving that it has done since.
CREATE OR REPLACE FUNCTION trips.car_is_at(car jsonb, place jsonb, reach_m float8 = 300)
RETURNS boolean LANGUAGE plpgsql STABLE STRICT AS $$
DECLARE
    away_m     float8 := flagfall.distance_m(car, place);
    accuracy_m float8 := car -> 'accuracy_m';
    age_s      float8 := greatest(0, extract(epoch FROM now() - (car ->> 'at')::timestamptz));
BEGIN
    RETURN CASE WHEN away_m <= reach_m + least(accuracy_m, 200) THEN true
                WHEN away_m > reach_m + 2 * accuracy_m + 25 * age_s THEN false END;
END
$$;
