-- Every kind of line that trips.trip_lines gives, in the order of a CSV file's columns.
CREATE OR REPLACE FUNCTION trips.line_kinds() RETURNS text[] LANGUAGE sql IMMUTABLE AS $$
    SELECT '{fare, agreed_fare, flat_fare, base, distance, time, minimum, surge, pool_discount, surcharge, waiting,
             voucher, cancellation}'::text[]
$$;
