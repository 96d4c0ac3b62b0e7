-- Offers: making those that a round proposes, and closing them. A driver accepts one through trips.trip_apply().

-- Makes a round's offers, from {proposals: [{trip_id, drivers: [{id, distance_m, match, placing}]}]}. A proposal with
-- `pause_s` and no drivers is for a trip that is not yet due, and one with a `version` is the verdict of a review.
-- It never waits for the lock of a trip or a driver, and so cannot deadlock. What it skips is left to the next round.
-- Returns how many offers it `made`, and how many trips still want one because their drivers were all `refused`.
CREATE OR REPLACE FUNCTION trips.offers_create(round jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    proposal  jsonb;
    candidate jsonb;
    trip      trips.trips;
    excluded  text[];
    is_first  boolean;
    drivers   integer;
    made      integer := 0;
    refused   integer := 0;
    offered   jsonb[] := '{}';
    steps     jsonb[] := '{}';
BEGIN
    PERFORM trips.searches_pause(jsonb_path_query_array(round, '$.proposals[*] ? (exists (@.pause_s))'));
    INSERT INTO trips.drivers (id)
    SELECT DISTINCT id #>> '{}' FROM jsonb_path_query(round, '$.proposals[*].drivers[*].id') AS id
    ORDER BY 1 ON CONFLICT DO NOTHING;

    FOR proposal IN SELECT jsonb_path_query(round, '$.proposals[*] ? (exists (@.drivers))') LOOP
        SELECT * INTO trip FROM trips.trips WHERE id = flagfall.as_id(proposal ->> 'trip_id')
        FOR NO KEY UPDATE SKIP LOCKED;
        CONTINUE WHEN NOT FOUND OR trip.status <> 'searching' OR trip.deadline_at <= now()
            OR trips.offers_pending(trip.id, NULL) <> '{}';

        excluded := trips.trip_excluded_drivers(trip.id);
        is_first := trip.version = 1 AND NOT EXISTS (SELECT FROM trips.offers WHERE trip_id = trip.id);
        drivers := 0;
        FOR candidate IN SELECT jsonb_array_elements(proposal -> 'drivers') LOOP
            CONTINUE WHEN candidate ->> 'id' = ANY (excluded);
            CONTINUE WHEN NOT trips.offer_create(trip, candidate);
            drivers := drivers + 1;
            EXIT WHEN trips.offer_is_exclusive(trip, candidate);
        END LOOP;
        refused := refused + (drivers = 0)::integer;
        CONTINUE WHEN drivers = 0;
        made := made + drivers;
        offered := offered || jsonb_build_object('trip_id', trip.id, 'drivers', drivers,
            'waited_s', CASE WHEN is_first THEN flagfall.age_s(trip.created_at)::text END);
    END LOOP;
    FOR proposal IN SELECT jsonb_path_query(round, '$.proposals[*] ? (exists (@.version))') LOOP
        steps := steps || trips.review_apply(proposal);
    END LOOP;
    RETURN flagfall.answer('ok', jsonb_build_object('made', made, 'refused', refused),
                           jsonb_build_object('offered', offered, 'steps', array_remove(steps, NULL)));
END
$$;

-- Offers a locked trip to one driver, unless something has changed since dispatch-svc chose them. Returns whether it
-- did.
CREATE OR REPLACE FUNCTION trips.offer_create(trip trips.trips, candidate jsonb)
RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    is_direct boolean := trips.offer_is_exclusive(trip, candidate);
    spot      jsonb := candidate -> 'placing';
    driver    trips.drivers;
    offer     trips.offers;
BEGIN
    SELECT * INTO driver FROM trips.drivers WHERE id = candidate ->> 'id' FOR NO KEY UPDATE SKIP LOCKED;
    IF NOT FOUND THEN
        RETURN false;
    END IF;
    offer := ROW(flagfall.new_id(), trip.id, driver.id, 'pending', NULL, is_direct, (candidate -> 'distance_m')::float8,
                 now(), now() + flagfall.seconds(trip.dispatch -> 'offer_s'), candidate -> 'match', NULL, NULL, NULL);
    IF spot IS NOT NULL THEN
        offer.stops_version := spot -> 'stops_version';
        offer.stops := trips.stops_with(driver.stops, trip, (spot -> 'pickup_index')::integer,
                                        (spot -> 'dropoff_index')::integer);
    END IF;
    -- geo-svc must be told either way: the driver now has an offer, or else its copy of their state is out of date.
    INSERT INTO trips.outbox (driver_id) VALUES (driver.id);
    IF trips.driver_refusal(driver, trip, offer) IS NOT NULL OR NOT trips.driver_has_room(driver.id, is_direct) THEN
        RETURN false;
    ELSIF driver.id IS DISTINCT FROM trip.reserved_driver_id AND trips.are_separated(trip.rider_id, driver.id) THEN
        RETURN false; -- The rating came after the trip's excluded drivers were read.
    END IF;
    INSERT INTO trips.offers SELECT offer.*;
    RETURN true;
END
$$;

-- Says whether a candidate is to be the only one who is asked. A booking's reserved driver is, in any mode.
CREATE OR REPLACE FUNCTION trips.offer_is_exclusive(trip trips.trips, candidate jsonb) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT trip.dispatch ->> 'mode' = 'direct' OR (candidate #>> '{match,reason}' = 'booked') IS TRUE
$$;

-- Returns why a locked driver cannot take a trip, or NULL. A driver who already has stops can take it only by an
-- offer that was planned around exactly those stops.
CREATE OR REPLACE FUNCTION trips.driver_refusal(driver trips.drivers, trip trips.trips, offer trips.offers)
RETURNS text LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN offer.stops IS NULL AND driver.stops <> '[]' THEN 'driver_busy'
        WHEN offer.stops_version <> driver.stops_version THEN 'stops_changed'
        WHEN driver.online IS NOT TRUE OR driver.id = trip.rider_id OR trips.is_suspended(driver.id)
        THEN 'driver_unavailable'
        WHEN NOT trips.vehicle_meets(trips.vehicle_of(driver), trip.ride -> 'needs') THEN 'vehicle_unsuitable'
        WHEN offer.stops IS NOT NULL AND NOT trips.stops_fit(offer.stops, driver) THEN 'vehicle_full'
    END
$$;

-- Says whether a vehicle has the class, the seats and the features that a ride needs. This guards what
-- vehicle_meets() decides in C, and test_guards.py holds the two together.
CREATE OR REPLACE FUNCTION trips.vehicle_meets(vehicle jsonb, needs jsonb) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT (needs -> 'classes' = '[]' OR needs -> 'classes' @> (vehicle -> 'class'))
       AND needs -> 'seats' <= vehicle -> 'seats' AND needs -> 'features' <@ (vehicle -> 'features')
$$;

-- Says whether a driver may be given one more offer. An exclusive offer stands alone, and of the others a driver
-- holds a limited number.
CREATE OR REPLACE FUNCTION trips.driver_has_room(driver text, for_exclusive boolean)
RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT count(*) = 0 OR (count(*) < @DRIVER_OFFERS_MAX@ AND NOT for_exclusive AND NOT bool_or(exclusive))
            FROM trips.offers WHERE driver_id = driver AND status = 'pending');
END
$$;

-- Returns the calling driver's offer, or a bid on the calling rider's trip. Its `refusal` is set unless it can still
-- be answered.
CREATE OR REPLACE FUNCTION trips.offer_find(command jsonb) RETURNS trips.offers LANGUAGE plpgsql AS $$
DECLARE
    offer trips.offers;
    owner text;
BEGIN
    SELECT * INTO offer FROM trips.offers WHERE id = flagfall.as_id(command ->> 'offer_id');
    owner := offer.driver_id;
    IF command #>> '{caller,role}' = 'rider' THEN
        owner := (SELECT rider_id FROM trips.trips WHERE id = offer.trip_id AND offer.bid IS NOT NULL);
    END IF;
    IF owner IS DISTINCT FROM command #>> '{caller,id}' THEN
        offer.refusal := 'not_found';
    ELSIF offer.status = 'pending' AND offer.expires_at <= now() THEN
        offer.refusal := 'offer_expired';
    END IF;
    RETURN offer;
END
$$;

-- Records that a driver has turned an offer down. The trip's status stays as it is, but a reservation of theirs ends.
CREATE OR REPLACE FUNCTION trips.offer_decline(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    first flagfall.result := trips.key_lookup(command);
    offer trips.offers;
    held  uuid[];
BEGIN
    IF first.outcome IS NOT NULL THEN
        RETURN first;
    END IF;
    held := ARRAY(SELECT id FROM trips.trips WHERE reserved_driver_id = command #>> '{caller,id}'
                     AND id = (SELECT trip_id FROM trips.offers WHERE id = flagfall.as_id(command ->> 'offer_id'))
                  FOR NO KEY UPDATE);
    UPDATE trips.offers SET status = 'declined', refusal = 'offer_answered'
    WHERE id = flagfall.as_id(command ->> 'offer_id') AND driver_id = command #>> '{caller,id}'
      AND refusal IS NULL AND expires_at > now()
    RETURNING * INTO offer;
    IF NOT FOUND THEN
        RETURN flagfall.answer((trips.offer_find(command)).refusal);
    END IF;

    PERFORM trips.answer_record(offer, false);
    INSERT INTO trips.outbox (driver_id, ends_turn) VALUES (offer.driver_id, offer.match ->> 'reason' = 'queue' IS TRUE);
    RETURN trips.key_store(command, flagfall.answer('ok',
        jsonb_build_object('id', offer.id, 'trip_id', offer.trip_id, 'status', offer.status),
        '{"closed_offers": {"declined": 1}}'::jsonb
        || jsonb_build_object('steps', trips.reservations_end(held, 'The driver declined the offer.', command -> 'caller'))));
END
$$;

-- Returns the ids of the pending offers of a trip and of a driver. Either argument may be NULL.
CREATE OR REPLACE FUNCTION trips.offers_pending(trip uuid, driver text) RETURNS uuid[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(SELECT id FROM trips.offers WHERE trip_id = trip AND refusal IS NULL
                 UNION SELECT id FROM trips.offers WHERE driver_id = driver AND status = 'pending');
END
$$;

-- Locks the pending offers of a trip and of a driver, in the one order that cannot deadlock.
CREATE OR REPLACE FUNCTION trips.offers_lock(trip uuid, driver text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    pending uuid[] := trips.offers_pending(trip, driver);
BEGIN
    PERFORM FROM trips.offers WHERE id = ANY (pending) ORDER BY id FOR UPDATE;
END
$$;

-- Withdraws these offers, as if their trips had been taken. Returns the notes of trips.offers_close().
CREATE OR REPLACE FUNCTION trips.offers_withdraw(ids uuid[]) RETURNS jsonb LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM trips.offers WHERE id = ANY (ids) ORDER BY id FOR UPDATE;
    RETURN trips.offers_close(NULL, NULL, NULL, 'offer_taken', ids);
END
$$;

-- Closes the locked offers of a trip and of a driver: the `accepted` one as accepted, and the rest as withdrawn. A
-- later answer to one of the driver's other offers will be refused with `why`, as will one to any of `others`.
-- Returns notes for trip-svc. `closed_offers` has the counts, and `taken` is {offer: driver} for the drivers who lost
-- the trip. It leaves out those who had bid, since a retry of a bid must get its first answer. `freed_trips` says
-- whether another trip has lost an offer, and so may want a new one.
CREATE OR REPLACE FUNCTION trips.offers_close(trip uuid, driver text, accepted uuid, why text, others uuid[] = '{}')
RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    pending uuid[] := trips.offers_pending(trip, driver) || others;
    notes   jsonb;
BEGIN
    WITH closed AS (
        UPDATE trips.offers
        SET status = CASE WHEN id = accepted THEN 'accepted' ELSE 'withdrawn' END,
            refusal = CASE WHEN id = accepted THEN 'offer_answered' WHEN trip_id = trip THEN 'offer_taken' ELSE why END
        WHERE id = ANY (pending) AND refusal IS NULL
        RETURNING id, trip_id, driver_id, status, refusal, bid
    ), told AS (
        INSERT INTO trips.outbox (driver_id) SELECT driver_id FROM closed WHERE driver_id IS DISTINCT FROM driver
    )
    SELECT jsonb_build_object(
        'taken', jsonb_object_agg(id, driver_id) FILTER (WHERE refusal = 'offer_taken' AND bid IS NULL),
        'freed_trips', bool_or(trip_id IS DISTINCT FROM trip),
        'closed_offers', jsonb_build_object('accepted', count(*) FILTER (WHERE status = 'accepted'),
                                            'withdrawn', count(*) FILTER (WHERE status = 'withdrawn')))
    INTO notes FROM closed;
    RETURN notes;
END
$$;
