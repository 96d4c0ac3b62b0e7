-- Ends the locked offers of a trip and of a driver: one is accepted, and the rest are withdrawn.
-- An answer to one of the driver's other offers will be told `why`.
-- Returns notes: `taken` is {offer: driver} for those who lost the trip, and `closed_offers` has counts.
-- `taken` leaves out those who had bid, since a retry of the bid must get its first answer.
CREATE OR REPLACE FUNCTION trips.offers_close(trip uuid, driver text, accepted uuid, why text)
RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    pending uuid[] := trips.offers_pending(trip, driver);
    notes   jsonb;
BEGIN
    WITH closed AS (
        UPDATE trips.offers
        SET status = CASE WHEN id = accepted THEN 'accepted' ELSE 'withdrawn' END,
            refusal = CASE WHEN id = accepted THEN 'offer_answered' WHEN trip_id = trip THEN 'offer_taken' ELSE why END
        WHERE id = ANY (pending) AND refusal IS NULL
        RETURNING id, driver_id, status, refusal, bid
    ), told AS (
        INSERT INTO trips.outbox (driver_id) SELECT driver_id FROM closed WHERE driver_id IS DISTINCT FROM driver
    )
    SELECT jsonb_build_object(
        'taken', jsonb_object_agg(id, driver_id) FILTER (WHERE refusal = 'offer_taken' AND bid IS NULL),
        'closed_offers', jsonb_build_object('accepted', count(*) FILTER (WHERE status = 'accepted'),
                                            'withdrawn', count(*) FILTER (WHERE status = 'withdrawn')))
    INTO notes FROM closed;
    RETURN notes;
END
$$;
