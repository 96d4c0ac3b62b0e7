-- A signed little-endian integer of 4 or 6 bytes.
CREATE OR REPLACE FUNCTION geo.unpacked(bytes bytea, start integer, size integer) RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT (get_byte(bytes, start)::bigint | (get_byte(bytes, start + 1)::bigint << 8)
            | (get_byte(bytes, start + 2)::bigint << 16) | (get_byte(bytes, start + 3)::bigint << 24)
            | (get_byte(bytes, start + size - 2)::bigint << 32) | (get_byte(bytes, start + size - 1)::bigint << 40))
           << (64 - 8 * size) >> (64 - 8 * size)
$$;
