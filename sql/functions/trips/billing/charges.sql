-- What a trip costs as it goes along. The fare itself is computed in C, by fares/fare.c, and arrives here as
-- `fare_lines`. These functions add the fees that depend on what happens under the trip's lock, and take off the
-- voucher.

-- Returns a locked trip with its charges changed for a step that it is about to take.
CREATE OR REPLACE FUNCTION trips.trip_billed_for_step(trip trips.trips, rule trips.rules, offer trips.offers, command jsonb)
RETURNS trips.trips LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF rule.to_status = 'canceled' THEN
        trip.cancellation_fee := trips.cancellation_fee(trip, rule, command);
    ELSIF rule.to_status IN ('searching', 'accepted') AND trip.ride ? 'bidding' THEN
        -- The bid that the rider takes is the whole fare. If its driver gives up, the rider's own price is back.
        trip.fare_lines := ARRAY[ROW('agreed_fare', NULL, coalesce(offer.bid, (trip.ride #> '{bidding,price}')::bigint))];
        trip := trips.trip_totaled(trip);
    ELSIF rule.to_status = 'in_progress' AND trip.product = 'ride' AND trip.billing #> '{tariff,waiting_per_minute}' > '0'
          AND trips.car_was_there(trip) THEN
        trip.waiting_fee := trips.waiting_fee(trip);
        trip := trips.trip_totaled(trip);
    ELSIF rule.to_status = 'completed' AND command -> 'meter' ? 'fare' THEN
        trip := trips.trip_metered(trip, command -> 'meter');
    ELSIF rule.to_status = 'completed' AND command ? 'meter' THEN
        -- The trail could not be read.
        trip.ride := trip.ride || '{"fare_pending": true}';
    END IF;
    RETURN trip;
END
$$;

-- Returns a trip whose `fare` and `discount` are what its lines, its waiting fee and its voucher now come to.
CREATE OR REPLACE FUNCTION trips.trip_totaled(trip trips.trips) RETURNS trips.trips LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    charged bigint := (SELECT coalesce(sum(amount), 0) FROM unnest(trip.fare_lines)) + coalesce(trip.waiting_fee, 0);
BEGIN
    trip.discount := nullif(least(charged, coalesce(trip.voucher_amount, 0)), 0);
    trip.fare := charged - coalesce(trip.discount, 0);
    RETURN trip;
END
$$;

-- Returns what a trip costs, line by line: what it will if it is completed, or else the fee for canceling it. Once
-- the trip has a receipt, read trips.receipt_lines instead.
CREATE OR REPLACE FUNCTION trips.trip_charges(trip trips.trips) RETURNS trips.fare_line[] LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN trip.status IN ('canceled', 'expired')
        THEN trips.charge('cancellation', trip.cancellation_fee)
        ELSE trip.fare_lines || trips.charge('waiting', trip.waiting_fee) || trips.charge('voucher', -trip.discount) END
$$;

-- Returns one line as an array, or an empty array if there is nothing to charge.
CREATE OR REPLACE FUNCTION trips.charge(kind text, amount bigint) RETURNS trips.fare_line[] LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN amount <> 0 THEN ARRAY[ROW(kind, NULL, amount)::trips.fare_line] ELSE '{}' END
$$;

-- Returns a trip's fare before any voucher is taken off.
CREATE OR REPLACE FUNCTION trips.fare_before_voucher(trip trips.trips) RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT trip.fare + coalesce(trip.discount, 0)
$$;

-- Returns what a trip leaves its rider owing.
CREATE OR REPLACE FUNCTION trips.amount_due(trip trips.trips) RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN trip.status = 'completed' THEN trip.fare ELSE coalesce(trip.cancellation_fee, 0) END
$$;

-- Returns an amount in a trip's currency, as the API shows money.
CREATE OR REPLACE FUNCTION trips.money_json(trip trips.trips, amount bigint) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT jsonb_build_object('amount', amount, 'currency', trip.currency)
$$;

-- Returns when a car that has arrived began to wait for its rider.
CREATE OR REPLACE FUNCTION trips.waiting_since(trip trips.trips) RETURNS timestamptz LANGUAGE sql STABLE AS $$
    SELECT greatest(trip.status_since, trip.ready_at, (trip.billing ->> 'back_at')::timestamptz)
$$;

-- Returns the fee, by the second, for keeping a car waiting until now.
CREATE OR REPLACE FUNCTION trips.waiting_fee(trip trips.trips) RETURNS bigint LANGUAGE sql STABLE AS $$
    SELECT round(greatest(0, waited_s - (tariff -> 'free_waiting_s')::bigint) * (tariff -> 'waiting_per_minute')::numeric / 60)
    FROM (SELECT extract(epoch FROM now() - trips.waiting_since(trip))::bigint, trip.billing -> 'tariff') AS wait (waited_s, tariff)
$$;

-- Returns what ending a trip by this rule costs its rider, or NULL. Nobody pays for a car that did not come, is
-- still on another ride or is well past its time, for food that is not yet being made or is long overdue, or for a trip
-- that a suspension has stopped. Cooked food is never free to cancel: in a city with no fee, it costs the least fare.
CREATE OR REPLACE FUNCTION trips.cancellation_fee(trip trips.trips, rule trips.rules, command jsonb)
RETURNS bigint LANGUAGE plpgsql STABLE AS $$
DECLARE
    fee     bigint := nullif((trip.billing #> '{tariff,cancellation_fee}')::bigint, 0);
    taken   trips.events; -- by the driver, or an order by its merchant
    is_owed boolean;
BEGIN
    IF trip.product = 'delivery' THEN
        fee := coalesce(fee, nullif(least(trips.fare_before_voucher(trip), greatest(
            (trip.billing #> '{tariff,minimum}')::bigint, (trip.billing #> '{tariff,base}')::bigint, 0)), 0));
    END IF;
    IF (trips.suspension_refusal(trip)).outcome IS NOT NULL OR trips.is_suspended(trip.driver_id) THEN
        RETURN NULL;
    ELSIF rule.action = 'undeliverable' THEN
        -- There must have been time to drive to the door, and to wait there for two minutes.
        is_owed := rule.actor = 'operator' OR (
            (coalesce(trip.billing ->> 'car', 'vouched') = 'vouched' OR trips.car_is_at(command -> 'car', trip.ride -> 'dropoff'))
            AND now() >= trip.status_since + make_interval(
                secs => 120 + flagfall.distance_m(trip.ride -> 'pickup', trip.ride -> 'dropoff') / trips.top_speed_mps()));
        RETURN CASE WHEN is_owed THEN nullif(trips.fare_before_voucher(trip), 0) END;
    ELSIF rule.action = 'no_show' THEN
        -- A pooled car may drive on with its other riders. Any other must have stayed, as far as the periodic
        -- checks of its position show. Those may have seen it come back one interval late, and a few seconds more.
        is_owed := rule.actor = 'operator' OR (trips.car_was_there(trip) AND (
            trip.product = 'pool' OR trip.billing ->> 'car' = 'vouched' OR (
                (NOT command ? 'car' OR trips.car_is_at(command -> 'car', trip.ride -> 'pickup'))
                AND now() + trips.position_check_interval() + interval '5 s'
                    >= trips.waiting_since(trip) + flagfall.seconds(trip.dispatch -> 'no_show_s'))));
        RETURN CASE WHEN is_owed AND trip.product <> 'delivery' THEN fee END;
    ELSIF rule.actor <> 'rider' OR fee IS NULL THEN
        RETURN NULL;
    END IF;
    SELECT * INTO taken FROM trips.events
    WHERE trip_id = trip.id AND status = CASE trip.product WHEN 'delivery' THEN 'scheduled' ELSE 'accepted' END
    ORDER BY version DESC LIMIT 1;
    is_owed := now() >= trips.driver_free_at(taken) + flagfall.seconds(trip.billing #> '{tariff,free_cancel_s}');
    IF trip.product = 'delivery' THEN
        is_owed := (now() >= trip.ready_at OR (is_owed AND trip.status <> 'scheduled'))
                   AND (trips.car_was_there(trip) OR now() < trip.ready_at + interval '10 minutes');
    ELSE
        is_owed := is_owed AND (trips.car_was_there(trip) OR (
            trip.status = 'accepted' AND trip.billing -> 'heads_away' IS DISTINCT FROM 'true'
            AND greatest(now(), trip.pickup_expected_at) < trips.arrival_promised(trip) + interval '5 minutes'));
    END IF;
    RETURN CASE WHEN is_owed THEN fee END;
END
$$;
