-- Sixty random bits in Crockford's base 32, which has no letters that look like digits.
CREATE OR REPLACE FUNCTION market.new_code() RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    bytes bytea := uuid_send(gen_random_uuid());
    code  text := '';
    place integer;
BEGIN
    FOREACH place IN ARRAY ARRAY[0, 1, 2, 3, 4, 5, 10, 11, 12, 13, 14, 15] LOOP
        code := code || substr('0123456789ABCDEFGHJKMNPQRSTVWXYZ', get_byte(bytes, place) % 32 + 1, 1);
    END LOOP;
    RETURN code;
END
$$;
