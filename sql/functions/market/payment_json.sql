-- A payment as the API shows it.
CREATE OR REPLACE FUNCTION market.payment_json(payment market.payments) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT to_jsonb(payment) - '{subject, subject_id, driver_id, inquire_at, page_id, was_asked_at_end}'::text[] || jsonb_build_object(
        'order_id', CASE WHEN payment.subject = 'order' THEN payment.subject_id END,
        'trip_id', CASE WHEN payment.subject = 'trip' THEN payment.subject_id END,
        'created_at', flagfall.rfc3339(payment.created_at), 'expires_at', flagfall.rfc3339(payment.expires_at))
$$;
