-- Stores trips as their steps have left them, with the events, and tells the relay of their drivers.
-- An event's key is its trip's new version, so no two steps can start from the same one.
-- Any other join would read the whole table, and its plan could be kept from when that was small.
CREATE OR REPLACE FUNCTION trips.steps_write(moved trips.trips[], events trips.events[])
RETURNS void LANGUAGE plpgsql SET enable_hashjoin = off SET enable_mergejoin = off AS $$
BEGIN
    WITH stored AS (
        UPDATE trips.trips
        SET (status, version, status_since, heard_at, deadline_at, driver_id, vehicle, wrong_codes,
             ride, billing, ready_at, pickup_by, dropoff_by)
          = (new.status, new.version, new.status_since, NULL, new.deadline_at, new.driver_id, new.vehicle, new.wrong_codes,
             new.ride, new.billing, new.ready_at, new.pickup_by, new.dropoff_by)
        FROM unnest(moved) AS new WHERE trips.id = new.id
    ), told AS (
        INSERT INTO trips.outbox (driver_id, ends_turn)
        SELECT driver_id, status = 'in_progress' OR (status = 'searching' AND actor <> 'operator')
        FROM unnest(events) WHERE driver_id IS NOT NULL
    )
    INSERT INTO trips.events SELECT * FROM unnest(events);
END
$$;
