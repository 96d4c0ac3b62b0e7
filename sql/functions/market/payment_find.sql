-- A payment, if the caller may know of it: its payer, an operator, or the driver who may take it in cash.
CREATE OR REPLACE FUNCTION market.payment_find(command jsonb) RETURNS market.payments LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT payment FROM market.payments AS payment
        WHERE id = flagfall.as_id(command ->> 'id') AND CASE command #>> '{caller,role}'
            WHEN 'operator' THEN true
            WHEN 'rider' THEN payer_id = command #>> '{caller,id}'
            WHEN 'driver' THEN driver_id = command #>> '{caller,id}' AND provider = 'manual'
        END);
END
$$;
