-- Takes a person, and all that is personal, out of these ended trips and some of their offers. The money stays.
CREATE OR REPLACE FUNCTION trips.trips_erase(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    person text := command ->> 'person_id';
    alias  text := command ->> 'pseudonym';
    batch  uuid[] := ARRAY(SELECT jsonb_array_elements_text(command -> 'trips')::uuid);
BEGIN
    DELETE FROM trips.idempotency_keys
    WHERE caller = ANY (ARRAY(SELECT actor || ' ' || actor_id FROM trips.events WHERE trip_id = ANY (batch)
                              UNION SELECT 'driver ' || driver_id FROM trips.offers WHERE trip_id = ANY (batch)
                              UNION SELECT 'rider ' || rider_id FROM trips.trips WHERE id = ANY (batch)))
      AND coalesce(body ->> 'trip_id', body ->> 'id') = ANY (batch::text[]);
    -- Apps count on a trip's having places, so they become 0, 0.
    UPDATE trips.trips SET rider_id = flagfall.renamed(rider_id, person, alias),
        driver_id = flagfall.renamed(driver_id, person, alias), merchant_id = flagfall.renamed(merchant_id, person, alias),
        vehicle = vehicle - '{plate, description}'::text[], code = NULL, wrong_codes = NULL,
        ride = ride - '{queue, passenger}'::text[]
            || '{"erased": true, "note": null, "pickup": {"lat": 0, "lon": 0}, "dropoff": {"lat": 0, "lon": 0}}'
            || CASE WHEN merchant_id IS NULL THEN '{}' ELSE jsonb_build_object(
                   'order', jsonb_build_object('merchant_id', flagfall.renamed(merchant_id, person, alias))) END
    WHERE id = ANY (batch);
    UPDATE trips.events SET reason = NULL, actor_id = flagfall.renamed(actor_id, person, alias),
                            driver_id = flagfall.renamed(driver_id, person, alias)
    WHERE trip_id = ANY (batch);
    UPDATE trips.offers SET stops = NULL WHERE trip_id = ANY (batch) AND stops IS NOT NULL;
    -- The offer of a shared trip lists the stops of the others in the car.
    UPDATE trips.offers AS offer SET stops = NULL FROM trips.events AS taken
    WHERE taken.trip_id = ANY (batch) AND taken.status = 'accepted' AND offer.driver_id = taken.driver_id
      AND offer.id > taken.trip_id AND offer.status <> 'pending'
      AND offer.stops @> jsonb_build_array(jsonb_build_object('trip_id', taken.trip_id));
    INSERT INTO trips.drivers (id, online) SELECT alias, false FROM trips.drivers WHERE id = person ON CONFLICT DO NOTHING;
    UPDATE trips.offers SET driver_id = alias, stops = NULL
    WHERE id = ANY (ARRAY(SELECT id FROM trips.offers WHERE driver_id = person AND status <> 'pending' LIMIT 1000));
    UPDATE trips.ratings SET comment = NULL WHERE trip_id = ANY (batch);
    UPDATE trips.alarms SET position = NULL, note = NULL, resolution = NULL, version = version + 1,
                            person_id = flagfall.renamed(person_id, person, alias)
    WHERE trip_id = ANY (batch) AND closed_at IS NOT NULL;
    PERFORM flagfall.events_redact(batch || ARRAY(SELECT id FROM trips.alarms WHERE trip_id = ANY (batch)));
    RETURN flagfall.answer('ok', '{"more": true}');
END
$$;
