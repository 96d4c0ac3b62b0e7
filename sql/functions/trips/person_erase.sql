-- Erases what is left of a person once they have no trips and no offers.
CREATE OR REPLACE FUNCTION trips.person_erase(person text, alias text) RETURNS void LANGUAGE sql AS $$
    -- A rider's alarm may have the position of a driver who later gave the trip up.
    WITH cleared AS (
        UPDATE trips.alarms SET position = NULL, version = version + 1
        WHERE position_source = 'car' AND position IS NOT NULL
          AND trip_id IN (SELECT trip_id FROM trips.events WHERE status = 'accepted' AND driver_id = person)
        RETURNING id)
    SELECT flagfall.events_redact(ARRAY(SELECT id FROM cleared));
    SELECT flagfall.events_redact(ARRAY(SELECT trip_id FROM trips.events WHERE status = 'accepted' AND driver_id = person
                                        UNION SELECT id FROM trips.alarms WHERE person IN (person_id, closed_by)));
    DELETE FROM trips.idempotency_keys WHERE body ->> 'driver_id' = person AND caller = ANY (ARRAY(
        SELECT other.actor || ' ' || other.actor_id FROM trips.events AS taken JOIN trips.events AS other USING (trip_id)
        WHERE taken.status = 'accepted' AND taken.driver_id = person));
    UPDATE trips.events SET driver_id = alias, reason = NULL, actor_id = flagfall.renamed(actor_id, person, alias)
    WHERE driver_id = person
      AND trip_id IN (SELECT trip_id FROM trips.events WHERE status = 'accepted' AND driver_id = person);
    UPDATE trips.events SET actor_id = alias, reason = NULL WHERE actor = 'operator' AND actor_id = person;
    UPDATE trips.alarms SET person_id = alias, position = NULL, note = NULL, resolution = NULL, version = version + 1,
                            city = CASE WHEN trip_id IS NOT NULL THEN city END
    WHERE person_id = person;
    UPDATE trips.alarms SET closed_by = alias, version = version + 1 WHERE closed_by = person;
    UPDATE trips.vouchers SET rider_id = alias WHERE rider_id = person;
    UPDATE trips.suspensions SET suspended_by = alias WHERE suspended_by = person;
    SELECT trips.audit_erase(person, alias);
    DELETE FROM trips.suspensions WHERE person_id = person;
    DELETE FROM trips.reputations WHERE person_id = person;
    DELETE FROM trips.recent_pickups WHERE rider_id = person;
    DELETE FROM trips.outbox WHERE driver_id = person;
    DELETE FROM trips.drivers WHERE id = person;
    SELECT trips.keys_erase(person, '{operator}');
$$;
