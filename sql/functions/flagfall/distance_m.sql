-- Along the great circle between two of {lat, lon}, as point_distance_m() in C has it.
CREATE OR REPLACE FUNCTION flagfall.distance_m(one jsonb, other jsonb) RETURNS float8 LANGUAGE sql IMMUTABLE AS $$
    SELECT 2 * 6371008.8 * asin(sqrt(least(1,
        sind(((other -> 'lat')::float8 - (one -> 'lat')::float8) / 2) ^ 2
        + cosd((one -> 'lat')::float8) * cosd((other -> 'lat')::float8)
          * sind(((other -> 'lon')::float8 - (one -> 'lon')::float8) / 2) ^ 2)))
$$;
