-- Claims one pending payment to ask its `provider` about. Unless that settles it, its turn comes again. The page
-- that ends first goes first, since a hold may be waiting for the answer.
CREATE OR REPLACE FUNCTION market.payment_inquire(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    payment market.payments;
BEGIN
    PERFORM flagfall.commit_lazily();
    UPDATE market.payments AS claimed SET inquire_at = market.next_inquiry(claimed)
    WHERE id = (SELECT id FROM market.payments WHERE inquire_at <= now() AND provider = command ->> 'provider'
                ORDER BY was_asked_at_end, expires_at LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED)
    RETURNING * INTO payment;
    RETURN CASE WHEN FOUND THEN flagfall.answer('ok', market.inquiry_json(payment)) ELSE flagfall.answer('not_found') END;
END
$$;
