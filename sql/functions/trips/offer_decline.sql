-- A driver turns an offer down. The trip's status stays as it is.
CREATE OR REPLACE FUNCTION trips.offer_decline(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    first flagfall.result := trips.key_lookup(command);
    offer trips.offers;
BEGIN
    IF first.outcome IS NOT NULL THEN
        RETURN first;
    END IF;
    UPDATE trips.offers SET status = 'declined', refusal = 'offer_answered'
    WHERE id = flagfall.as_id(command ->> 'offer_id') AND driver_id = command #>> '{caller,id}'
      AND refusal IS NULL AND expires_at > now()
    RETURNING * INTO offer;
    IF NOT FOUND THEN
        RETURN flagfall.answer((trips.offer_find(command)).refusal);
    END IF;

    INSERT INTO trips.outbox (driver_id, ends_turn) VALUES (offer.driver_id, offer.match ->> 'reason' = 'queue' IS TRUE);
    RETURN trips.key_store(command, flagfall.answer('ok',
        jsonb_build_object('id', offer.id, 'trip_id', offer.trip_id, 'status', offer.status),
        '{"closed_offers": {"declined": 1}}'));
END
$$;
