-- A payment with all that is needed to ask its provider about it.
CREATE OR REPLACE FUNCTION market.inquiry_json(payment market.payments) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT market.payment_json(payment) || jsonb_build_object('page_id', payment.page_id, 'is_over', payment.expires_at <= now())
$$;
