-- Claims one pending payment to ask its `provider` about. Unless that settles it, its turn comes again. Pages
-- that are to be ended go first.
CREATE OR REPLACE FUNCTION market.payment_inquire(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    payment market.payments;
BEGIN
    UPDATE market.payments AS claimed SET inquire_at = market.next_inquiry(claimed)
    WHERE id = (SELECT id FROM market.payments WHERE inquire_at <= now() AND provider = command ->> 'provider'
                ORDER BY expires_at > now(), inquire_at LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED)
    RETURNING * INTO payment;
    RETURN CASE WHEN FOUND THEN flagfall.answer('ok', market.inquiry_json(payment)) ELSE flagfall.answer('not_found') END;
END
$$;
