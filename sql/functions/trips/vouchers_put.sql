-- Takes in vouchers from market-svc. One that is void stays so, in whatever order the news comes.
CREATE OR REPLACE FUNCTION trips.vouchers_put(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO trips.vouchers AS known
    SELECT * FROM jsonb_populate_recordset(NULL::trips.vouchers, command -> 'vouchers') ORDER BY code
    ON CONFLICT (code) DO UPDATE SET is_void = true WHERE excluded.is_void;
    RETURN flagfall.answer('ok');
END
$$;
