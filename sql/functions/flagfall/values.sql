-- Ids, times, distances and text, in the forms that the API uses.

-- Returns a new version 7 UUID. Its first bits are the time, so ids sort by age and indexes grow at one end.
CREATE OR REPLACE FUNCTION flagfall.new_id() RETURNS uuid LANGUAGE plpgsql AS $$
DECLARE
    now_us bigint := extract(epoch FROM clock_timestamp()) * 1000000;
BEGIN
    RETURN lpad(to_hex(now_us / 1000), 12, '0') || '7' || lpad(to_hex(now_us % 1000 * 4), 3, '0')
        || right(replace(gen_random_uuid()::text, '-', ''), 16);
END
$$;

-- Returns an id that is below every one made since a moment.
CREATE OR REPLACE FUNCTION flagfall.least_id(since timestamptz) RETURNS uuid LANGUAGE sql STABLE AS $$
    SELECT rpad(lpad(to_hex((extract(epoch FROM since) * 1000)::bigint), 12, '0'), 32, '0')::uuid
$$;

-- Turns a client's text into an id. Text of the wrong shape gives NULL, which finds nothing.
CREATE OR REPLACE FUNCTION flagfall.as_id(text) RETURNS uuid LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN translate($1, '123456789abcdef', '000000000000000')
                     = '00000000-0000-0000-0000-000000000000' THEN $1::uuid END
$$;

-- Turns a voucher's or a booking's code, as somebody typed it, into the spelling that is stored.
CREATE OR REPLACE FUNCTION flagfall.pass_code_normalize(text) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT translate(upper($1), 'OIL -', '011')
$$;

-- For erasure: returns the pseudonym if `id` is this person's, and otherwise the id as it is.
CREATE OR REPLACE FUNCTION flagfall.pseudonymize(id text, person text, alias text) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN id = person THEN alias ELSE id END
$$;

-- Returns a time as the API writes it.
CREATE OR REPLACE FUNCTION flagfall.rfc3339(timestamptz) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT to_char($1 AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')
$$;

-- Turns a JSON number of seconds into an interval.
CREATE OR REPLACE FUNCTION flagfall.seconds(jsonb) RETURNS interval LANGUAGE sql IMMUTABLE AS $$
    SELECT make_interval(secs => $1::float8)
$$;

-- Returns the seconds since a moment, to the millisecond, or 0 for NULL.
CREATE OR REPLACE FUNCTION flagfall.age_s(since timestamptz) RETURNS numeric LANGUAGE sql AS $$
    SELECT greatest(0, round(extract(epoch FROM clock_timestamp() - since), 3))
$$;

-- Returns the distance along the great circle between two of {lat, lon}. test_guards.py holds it to
-- point_distance_m() in C.
CREATE OR REPLACE FUNCTION flagfall.distance_m(one jsonb, other jsonb) RETURNS float8 LANGUAGE sql IMMUTABLE AS $$
    SELECT 2 * 6371008.8 * asin(sqrt(least(1,
        sind(((other -> 'lat')::float8 - (one -> 'lat')::float8) / 2) ^ 2
        + cosd((one -> 'lat')::float8) * cosd((other -> 'lat')::float8)
          * sind(((other -> 'lon')::float8 - (one -> 'lon')::float8) / 2) ^ 2)))
$$;

-- Turns somebody's text into a CSV cell. The apostrophe in front keeps a spreadsheet from reading it as a formula, a
-- number or a date.
CREATE OR REPLACE FUNCTION flagfall.csv_text(text) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT '"''' || replace($1, '"', '""') || '"'
$$;
