-- By currency, all that the company has taken in and kept for a person's trips and lots. Cash that they took
-- themselves is left out.
CREATE OR REPLACE FUNCTION market.takings_json(person text) RETURNS jsonb LANGUAGE sql STABLE AS $$
    WITH taken AS (
        SELECT * FROM market.payments AS payment
        WHERE driver_id = person AND NOT EXISTS (SELECT FROM market.ledger WHERE payment_id = payment.id AND actor_id = person)
        UNION ALL SELECT payment.* FROM market.auctions AS lot JOIN market.orders AS o ON auction_id = lot.id
                  JOIN market.payments AS payment ON subject_id = o.id WHERE merchant_id = person)
    SELECT jsonb_agg(sums ORDER BY currency)
    FROM (SELECT currency, sum(amount - refunded_amount) AS amount FROM taken WHERE status = 'paid' GROUP BY currency) AS sums
$$;
