-- Ids begin with their time, so every one made since a moment is above this.
CREATE OR REPLACE FUNCTION flagfall.least_id(since timestamptz) RETURNS uuid LANGUAGE sql STABLE AS $$
    SELECT rpad(lpad(to_hex((extract(epoch FROM since) * 1000)::bigint), 12, '0'), 32, '0')::uuid
$$;
