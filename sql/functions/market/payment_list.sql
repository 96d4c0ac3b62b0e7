-- A page of the caller's payments, newest first. It is planned afresh for the filters that are given.
-- A driver is shown only the fares that have been settled, and nothing of the payer's dealings with a provider.
CREATE OR REPLACE FUNCTION market.payment_list(command jsonb)
RETURNS flagfall.result LANGUAGE plpgsql STABLE SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    caller jsonb := command -> 'caller';
    payer  text := CASE caller ->> 'role' WHEN 'rider' THEN caller ->> 'id' ELSE command ->> 'payer_id' END;
    driver text := CASE caller ->> 'role' WHEN 'driver' THEN caller ->> 'id' END;
    hidden jsonb := CASE WHEN driver IS NULL THEN '{}' ELSE '{"url": null, "reference": null}' END;
    wanted text := coalesce(command ->> 'order_id', command ->> 'trip_id');
BEGIN
    RETURN flagfall.page(command, 'payments', ARRAY(
        SELECT market.payment_json(payment) || hidden FROM market.payments AS payment
        WHERE id < flagfall.page_end(command) AND (payer IS NULL OR payer_id = payer)
          AND (driver IS NULL OR driver_id = driver AND market.is_settlement(payment))
          AND (wanted IS NULL OR subject_id = flagfall.as_id(wanted))
          AND (NOT command ? 'status' OR status = command ->> 'status')
        ORDER BY id DESC LIMIT (command -> 'limit')::integer + 1), 'id');
END
$$;
