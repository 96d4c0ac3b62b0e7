-- Changes a payment's status, together with the ledger, and says whether its money would still buy anything.

-- Locks a payment's order or trip, and then the payment, and returns the payment as it then is. A trip has no row in
-- this schema, so an advisory lock on its id stands in for one.
CREATE OR REPLACE FUNCTION market.payment_lock(payment market.payments) RETURNS market.payments LANGUAGE plpgsql AS $$
BEGIN
    IF payment.subject = 'order' THEN
        PERFORM FROM market.orders WHERE id = payment.subject_id FOR NO KEY UPDATE;
    ELSE
        PERFORM pg_advisory_xact_lock(uuid_hash_extended(payment.subject_id, 0));
    END IF;
    SELECT * INTO payment FROM market.payments WHERE id = payment.id FOR NO KEY UPDATE;
    RETURN payment;
END
$$;

-- Gives a locked payment a new status, and records in the ledger where its money went. It also stores the `reference`
-- and the `refunded_amount` of the row that it is given. Every change of status goes through here.
CREATE OR REPLACE FUNCTION market.payment_status_set(payment market.payments, new_status text, new_reason text, actor text)
RETURNS market.payments LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO market.ledger (at, payment_id, from_account, to_account, amount, currency, actor_id)
    SELECT now(), payment.id, source, target, payment.amount - payment.refunded_amount, payment.currency, actor
    FROM market.payment_account(payment, payment.status) AS source, market.payment_account(payment, new_status) AS target
    WHERE source <> target;
    UPDATE market.payments
    SET status = new_status, version = version + 1, reference = payment.reference,
        reason = CASE WHEN new_status <> 'paid' THEN coalesce(new_reason, nullif(reason, 'under_review')) END,
        refunded_amount = CASE new_status WHEN 'refunded' THEN amount ELSE payment.refunded_amount END,
        inquire_at = CASE new_status WHEN 'pending' THEN coalesce(inquire_at, now()) END
    WHERE id = payment.id RETURNING * INTO STRICT payment;
    IF market.is_settlement(payment) THEN
        PERFORM market.payment_pages_close(ARRAY[payment.subject_id]);
        INSERT INTO market.outbox (trip_id) SELECT payment.subject_id WHERE payment.subject = 'trip';
    END IF;
    RETURN payment;
END
$$;

-- The ledger account that holds a payment's money while it has this status. A fare that is written off has brought in
-- no money, so it stays with the provider, whereas unclaimed money that is written off has an account of its own.
CREATE OR REPLACE FUNCTION market.payment_account(payment market.payments, status text)
RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN status = 'paid' THEN payment.subject || 's'
                WHEN status = 'unclaimed' OR status = 'written_off' AND payment.reason IS NOT NULL THEN status
                ELSE payment.provider END
$$;

-- Marks a locked payment as paid, and gives an order's buyer their passes. The caller has found no obstacle.
CREATE OR REPLACE FUNCTION market.payment_mark_paid(payment market.payments, actor text)
RETURNS market.payments LANGUAGE plpgsql AS $$
BEGIN
    IF payment.subject = 'order' THEN
        UPDATE market.orders SET status = 'paid', version = version + 1, deadline_at = NULL
        WHERE id = payment.subject_id;
        PERFORM market.passes_issue(ARRAY[payment.subject_id]);
    END IF;
    RETURN market.payment_status_set(payment, 'paid', NULL, actor);
END
$$;

-- Whether this payment is the one that settled its order or trip, which is then never owed again, even after a refund.
-- A payment whose money bought nothing always has a `reason`.
CREATE OR REPLACE FUNCTION market.is_settlement(payment market.payments) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT payment.reason IS NULL AND payment.status IN ('paid', 'refunded', 'written_off')
$$;

-- The payment that settled an order or a trip, or NULL. Up to 0.2.0 a refunded fare could be paid again, and then the
-- payment with the least refunded is the one that counts. Those rows are not migrated, because marking the earlier one
-- would change a payment that its payer has already been shown.
CREATE OR REPLACE FUNCTION market.settlement_find(subject uuid) RETURNS market.payments LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT payment FROM market.payments AS payment
            WHERE subject_id = settlement_find.subject AND market.is_settlement(payment)
            ORDER BY refunded_amount LIMIT 1);
END
$$;

-- Why money for a locked payment would buy nothing now, or NULL if it would. An order that still holds its stock can be
-- bought even past its deadline. A suspended person may pay a fare that they owe, but may neither buy nor sell.
CREATE OR REPLACE FUNCTION market.payment_obstacle(payment market.payments) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN settled.status = 'paid' THEN 'already_paid'
        WHEN settled.status IS NOT NULL THEN 'already_settled'
        ELSE (SELECT CASE WHEN status = 'canceled' THEN 'order_canceled'
                          WHEN status <> 'held' THEN 'order_expired'
                          WHEN flagfall.is_suspended(buyer_id) THEN 'rider_suspended'
                          WHEN flagfall.is_suspended((SELECT merchant_id FROM market.auctions WHERE id = auction_id))
                          THEN 'merchant_suspended' END
              FROM market.orders WHERE id = payment.subject_id)
    END FROM market.settlement_find(payment.subject_id) AS settled
$$;

-- The refusal of a request to start or to confirm a locked payment, or NULL. It is stricter than
-- market.payment_obstacle, which judges money that has already been taken: an order past its deadline is refused here.
CREATE OR REPLACE FUNCTION market.payment_refusal(payment market.payments)
RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    obstacle text := market.payment_obstacle(payment);
    o        market.orders;
BEGIN
    SELECT * INTO o FROM market.orders WHERE id = payment.subject_id;
    RETURN CASE
        WHEN obstacle IN ('already_paid', 'rider_suspended', 'merchant_suspended') THEN flagfall.answer(obstacle)
        WHEN obstacle = 'already_settled' THEN flagfall.refuse('nothing_due', 'It has been refunded or written off.')
        WHEN obstacle IS NOT NULL OR o.deadline_at <= now()
        THEN flagfall.refuse('nothing_due', format('The order is %s.', replace(o.status, 'held', 'expired'))) END;
END
$$;

-- Has the open Stripe pages of these orders or trips ended, since they can no longer be paid for. It only makes their
-- inquiries due, and market-svc then tells Stripe. VNPay has no way to end a page early.
CREATE OR REPLACE FUNCTION market.payment_pages_close(subjects uuid[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE market.payments SET expires_at = now(), inquire_at = now()
    WHERE subject_id = ANY (subjects) AND status = 'pending' AND provider = 'stripe' AND expires_at > now();
END
$$;
