-- Why no money should be asked for or taken for a locked payment, or a NULL outcome. A suspended person may
-- pay a fare that they owe, but neither buys nor sells.
CREATE OR REPLACE FUNCTION market.payment_refusal(payment market.payments)
RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    obstacle text := market.payment_obstacle(payment);
    o        market.orders;
BEGIN
    SELECT * INTO o FROM market.orders WHERE id = payment.subject_id;
    RETURN CASE
        WHEN obstacle = 'already_paid' THEN flagfall.answer(obstacle)
        WHEN obstacle = 'already_settled' THEN flagfall.refuse('nothing_due', 'It has been refunded or written off.')
        WHEN obstacle IS NOT NULL
        THEN flagfall.refuse('nothing_due', format('The order is %s.', replace(o.status, 'held', 'expired')))
        WHEN flagfall.is_suspended(o.buyer_id) THEN flagfall.answer('rider_suspended')
        WHEN flagfall.is_suspended((SELECT merchant_id FROM market.auctions WHERE id = o.auction_id))
        THEN flagfall.answer('merchant_suspended') END;
END
$$;
