-- Publishes a payment's new status, or the other change that gave it a new version.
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
