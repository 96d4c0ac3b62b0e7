-- Claims one payment to ask VNPay about. Unless that settles it, its turn comes again after twice
-- as long, until a week has passed.
CREATE OR REPLACE FUNCTION market.payment_inquire(jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    payment market.payments;
BEGIN
    UPDATE market.payments SET inquire_at = CASE WHEN inquire_at < expires_at + interval '7 days'
        THEN now() + least(greatest(now() - expires_at, interval '15 min'), interval '1 day') END
    WHERE id = (SELECT id FROM market.payments WHERE inquire_at <= now()
                ORDER BY inquire_at LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED)
    RETURNING * INTO payment;
    RETURN CASE WHEN FOUND THEN flagfall.answer('ok', market.payment_json(payment)) ELSE flagfall.answer('not_found') END;
END
$$;
