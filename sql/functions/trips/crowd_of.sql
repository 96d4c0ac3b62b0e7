-- A name that waiting trips share if the same cars would do for them all: they ask for the same thing, in a
-- square whose side is a third of the search's first radius, and are either all due or all for later.
-- 333,585 is three times the metres in a degree.
CREATE OR REPLACE FUNCTION trips.crowd_of(city text, ride jsonb, dispatch jsonb, ready_at timestamptz)
RETURNS text LANGUAGE sql STABLE AS $$
    SELECT jsonb_hash_extended(ride -> 'needs', hashtextextended(concat_ws(' ',
        city, ride ->> 'product', ready_at > now(),
        floor((ride -> 'pickup' -> 'lat')::float8 * 333585 / (dispatch -> 'radius_m')::integer)::integer,
        floor((ride -> 'pickup' -> 'lon')::float8 * 333585 / (dispatch -> 'radius_m')::integer)::integer), 0))::text
$$;
