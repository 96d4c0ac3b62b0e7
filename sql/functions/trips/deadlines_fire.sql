-- Ends the offers and searches whose time is up, and forgets old idempotency keys.
-- Any copy may call it at any moment: each takes only rows that nobody else holds.
CREATE OR REPLACE FUNCTION trips.deadlines_fire(jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    offers  integer;
    keys    integer;
    due     uuid;
    steps   jsonb[] := '{}';
BEGIN
    WITH lapsed AS (
        UPDATE trips.offers SET status = 'expired', refusal = 'offer_expired'
        WHERE id = ANY (ARRAY(SELECT id FROM trips.offers WHERE status = 'pending' AND expires_at <= now()
                              ORDER BY expires_at LIMIT 500 FOR UPDATE SKIP LOCKED))
        RETURNING driver_id)
    INSERT INTO trips.outbox (driver_id) SELECT driver_id FROM lapsed;
    GET DIAGNOSTICS offers = ROW_COUNT;

    -- A driver who is looking at an offer gets the whole window, even past the search's end.
    FOR due IN SELECT id FROM trips.trips
               WHERE deadline_at <= now() AND status = 'searching' AND trips.offers_pending(id, NULL) = '{}'
               LIMIT 200 FOR NO KEY UPDATE SKIP LOCKED LOOP
        CONTINUE WHEN trips.offers_pending(due, NULL) <> '{}';
        steps := steps || ((trips.trip_apply(
            jsonb_build_object('action', 'expire', 'trip_id', due, 'caller', '{"role": "timer"}'::jsonb)
        )).notes #> '{steps,0}');
    END LOOP;

    DELETE FROM trips.idempotency_keys WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM trips.idempotency_keys WHERE created_at < now() - interval '25 hours'
        ORDER BY created_at LIMIT 500 FOR UPDATE SKIP LOCKED));
    GET DIAGNOSTICS keys = ROW_COUNT;

    RETURN flagfall.answer('ok',
        jsonb_build_object('more', offers = 500 OR keys = 500 OR cardinality(steps) = 200),
        CASE WHEN offers > 0 OR steps <> '{}' THEN jsonb_build_object(
            'steps', array_remove(steps, NULL),
            'closed_offers', jsonb_build_object('expired', offers)) END);
END
$$;
