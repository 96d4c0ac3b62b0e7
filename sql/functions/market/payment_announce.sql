-- Publishes a payment's new status.
CREATE OR REPLACE FUNCTION market.payment_announce() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF flagfall.has_sinks() THEN
        PERFORM flagfall.event_publish('payment.' || NEW.status, market.payment_json(NEW) - 'url');
    END IF;
    RETURN NULL;
END
$$;
