-- Whether an erasure is refused while money is owed either way. If not, that is written off or left as it is.
CREATE OR REPLACE FUNCTION market.erasure_waits_for_money(command jsonb) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT NOT (command @> '{"write_off": true}' OR command @> '{"leave_unsettled": true}')
$$;
