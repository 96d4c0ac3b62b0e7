-- Ends the offers and moves on the driverless trips whose time is up, and forgets old keys and pickups.
-- Any copy may call it at any moment: each takes only rows that nobody else holds.
CREATE OR REPLACE FUNCTION trips.deadlines_fire(jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    offers  integer;
    due     record;
    steps   jsonb[] := '{}';
BEGIN
    WITH lapsed AS (
        UPDATE trips.offers SET status = 'expired', refusal = 'offer_expired'
        WHERE id = ANY (ARRAY(SELECT id FROM trips.offers WHERE status = 'pending' AND expires_at <= now()
                              ORDER BY expires_at LIMIT 500 FOR UPDATE SKIP LOCKED))
        RETURNING driver_id, match)
    INSERT INTO trips.outbox (driver_id, ends_turn) SELECT driver_id, match ->> 'reason' = 'queue' IS TRUE FROM lapsed;
    GET DIAGNOSTICS offers = ROW_COUNT;

    -- A driver who is looking at an offer gets the whole window, even past the search's end.
    FOR due IN SELECT trip, id FROM trips.trips AS trip
               WHERE deadline_at <= now() AND NOT trips.has_driver(status) AND trips.is_open(status)
                 AND trips.offers_pending(id, NULL) = '{}'
               LIMIT 200 FOR NO KEY UPDATE SKIP LOCKED LOOP
        CONTINUE WHEN trips.offers_pending(due.id, NULL) <> '{}';
        steps := steps || trips.timer_apply(due.trip);
    END LOOP;

    -- Those of cities that have gone. No demand window is longer.
    DELETE FROM trips.recent_pickups WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM trips.recent_pickups WHERE at < now() - interval '1 hour'
        ORDER BY at LIMIT 500 FOR UPDATE SKIP LOCKED));

    RETURN flagfall.answer('ok',
        jsonb_build_object('more', trips.keys_forget() OR offers = 500 OR cardinality(steps) = 200),
        CASE WHEN offers > 0 OR array_remove(steps, NULL) <> '{}' THEN jsonb_build_object(
            'steps', array_remove(steps, NULL),
            'closed_offers', jsonb_build_object('expired', offers)) END);
END
$$;
