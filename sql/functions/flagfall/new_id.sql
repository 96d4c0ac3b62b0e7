-- A version 7 UUID. Its first bits are the time, so ids sort by age and indexes grow at one end.
CREATE OR REPLACE FUNCTION flagfall.new_id() RETURNS uuid LANGUAGE plpgsql AS $$
DECLARE
    now_us bigint := extract(epoch FROM clock_timestamp()) * 1000000;
BEGIN
    RETURN lpad(to_hex(now_us / 1000), 12, '0') || '7' || lpad(to_hex(now_us % 1000 * 4), 3, '0')
        || right(replace(gen_random_uuid()::text, '-', ''), 16);
END
$$;
