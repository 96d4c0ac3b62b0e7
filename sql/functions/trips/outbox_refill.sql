-- Puts every driver into the outbox again: those with work, then those who are online, then the rest.
-- One who is still waiting from the last time is not added again, however often epochs change.
-- Returns the id of the outbox's last row.
CREATE OR REPLACE FUNCTION trips.outbox_refill() RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO trips.outbox (driver_id)
    SELECT driver_id FROM trips.trips WHERE trips.has_driver(status)
    UNION SELECT driver_id FROM trips.offers WHERE status = 'pending'
    EXCEPT SELECT driver_id FROM trips.outbox WHERE claimed_until = '-infinity' AND NOT can_wait;
    INSERT INTO trips.outbox (can_wait, driver_id)
    SELECT true, id FROM trips.drivers WHERE online
    EXCEPT SELECT true, driver_id FROM trips.outbox WHERE claimed_until = '-infinity';
    INSERT INTO trips.outbox (can_wait, driver_id)
    SELECT true, id FROM trips.drivers WHERE NOT online
    UNION ALL SELECT true, person_id FROM trips.suspensions
    EXCEPT SELECT true, driver_id FROM trips.outbox WHERE claimed_until = '-infinity';
    RETURN (SELECT coalesce(max(id), 0) FROM trips.outbox);
END
$$;
