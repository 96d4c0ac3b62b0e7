-- A page of the caller's payments, newest first. It is planned afresh for the filters that are given.
CREATE OR REPLACE FUNCTION market.payment_list(command jsonb)
RETURNS flagfall.result LANGUAGE plpgsql STABLE SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    payer  text := CASE command #>> '{caller,role}' WHEN 'operator' THEN command ->> 'payer_id'
                        ELSE command #>> '{caller,id}' END;
    wanted text := coalesce(command ->> 'order_id', command ->> 'trip_id');
BEGIN
    RETURN flagfall.page(command, 'payments', ARRAY(
        SELECT market.payment_json(payment) FROM market.payments AS payment
        WHERE id < flagfall.page_end(command) AND (payer IS NULL OR payer_id = payer)
          AND (wanted IS NULL OR subject_id = flagfall.as_id(wanted))
          AND (NOT command ? 'status' OR status = command ->> 'status')
        ORDER BY id DESC LIMIT (command -> 'limit')::integer + 1), 'id');
END
$$;
