-- Reads payments and the ledger, and publishes the events of payments. A row of market.payments begins as an attempt to
-- pay for a subject, which is an order or a trip, and goes on to record the money if any comes.

-- A payment as the API shows it.
CREATE OR REPLACE FUNCTION market.payment_json(payment market.payments) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT to_jsonb(payment) - '{subject, subject_id, driver_id, inquire_at, page_id, was_asked_at_end}'::text[]
        || jsonb_build_object(
            'order_id', CASE WHEN payment.subject = 'order' THEN payment.subject_id END,
            'trip_id', CASE WHEN payment.subject = 'trip' THEN payment.subject_id END,
            'created_at', flagfall.rfc3339(payment.created_at), 'expires_at', flagfall.rfc3339(payment.expires_at))
$$;

-- Finds a payment that the caller may see: as its payer, as an operator, or as the driver who may take it in cash.
-- Returns NULL otherwise.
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

-- Reads one of the caller's payments.
CREATE OR REPLACE FUNCTION market.payment_get(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    payment market.payments := market.payment_find(command);
BEGIN
    RETURN CASE WHEN payment.id IS NULL THEN flagfall.answer('not_found')
                ELSE flagfall.answer('ok', market.payment_json(payment)) END;
END
$$;

-- Reads a page of the caller's payments, newest first. A driver sees only settled fares, and nothing of the payer's
-- dealings with a provider. The query is planned at each call, so that it uses the index that suits the filters.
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

-- Reads a page of the ledger, newest first.
CREATE OR REPLACE FUNCTION market.ledger_list(command jsonb)
RETURNS flagfall.result LANGUAGE plpgsql STABLE SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    RETURN flagfall.page(command, 'entries', ARRAY(
        SELECT to_jsonb(entry) || jsonb_build_object('id', id::text, 'at', flagfall.rfc3339(at))
        FROM market.ledger AS entry
        WHERE (NOT command ? 'after' OR id < (command ->> 'after')::bigint)
          AND (NOT command ? 'payment_id' OR payment_id = flagfall.as_id(command ->> 'payment_id'))
        ORDER BY id DESC LIMIT (command -> 'limit')::integer + 1), 'id');
END
$$;

-- The trigger that publishes an event for a payment's new version. A new version with the same status is a review by
-- the provider if the payment is pending, and a partial refund otherwise.
CREATE OR REPLACE FUNCTION market.payment_announce() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF flagfall.has_sinks() THEN
        PERFORM flagfall.event_publish(
            'payment.' || CASE WHEN NEW.status = 'pending' THEN coalesce(NEW.reason, NEW.status)
                               WHEN NEW.status = OLD.status THEN 'partly_refunded' ELSE NEW.status END,
            market.payment_json(NEW) - 'url');
    END IF;
    RETURN NULL;
END
$$;
