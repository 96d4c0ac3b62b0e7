-- Erases a person, by putting a pseudonym in place of their id. market-svc/privacy/erasure.c calls erasure_begin, has
-- the other daemons erase their part, and then calls erasure_finish.

-- Checks that a person can be erased, and answers {person_id, pseudonym, waits_for}. The pseudonym stays the same for
-- every try, until one finishes. `waits_for` tells trip-svc whether to look for unpaid `debts`, and which `vouchers`
-- must have been used.
CREATE OR REPLACE FUNCTION market.erasure_begin(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    person   text := command ->> 'person_id';
    waits    boolean := market.erasure_waits_for_money(command);
    obstacle text := market.erasure_obstacle(person, waits);
    erasure  market.erasures;
BEGIN
    IF person = command #>> '{caller,id}' THEN
        RETURN flagfall.refuse('forbidden', 'Operators cannot erase themselves.');
    ELSIF command @> '{"write_off": true, "leave_unsettled": true}' THEN
        RETURN flagfall.invalid_field('leave_unsettled', 'cannot go with write_off');
    ELSIF obstacle IS NOT NULL THEN
        RETURN flagfall.refuse('person_busy', obstacle);
    END IF;
    INSERT INTO market.erasures VALUES (person)
    ON CONFLICT (person_id) DO UPDATE SET person_id = person RETURNING * INTO erasure;
    RETURN flagfall.answer('ok', to_jsonb(erasure) || jsonb_build_object('waits_for', jsonb_build_object(
        'debts', NOT command @> '{"leave_unsettled": true}',
        'vouchers', ARRAY(SELECT code FROM market.person_unused_passes(person)
                          WHERE waits AND expires_at IS NOT NULL))));
END
$$;

-- Deals with the `debts` that trip-svc has found, which are trips that it knows of no settlement for. A trip that has
-- none here either is written off if the command says so, and otherwise stops the erasure. The body has the settlements
-- to send trip-svc.
CREATE OR REPLACE FUNCTION market.erasure_debts_settle(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    trip    jsonb;
    payment market.payments;
    trips   uuid[];
BEGIN
    FOR trip IN SELECT jsonb_array_elements(command -> 'debts') LOOP
        payment := market.payment_new(NULL, trip, 'manual');
        trips := trips || payment.subject_id;
        PERFORM market.payment_lock(payment);
        CONTINUE WHEN market.payment_obstacle(payment) IS NOT NULL;
        IF command -> 'write_off' <> 'true' THEN
            RETURN flagfall.refuse('person_busy', format(
                'Money is owed for trip %s. Record its payment, or write it off.', payment.subject_id));
        END IF;
        payment.version := 0; -- The trigger publishes no event for version 0, so only the write-off is announced.
        INSERT INTO market.payments SELECT payment.*;
        PERFORM market.payment_status_set(payment, 'written_off', NULL, command #>> '{caller,id}');
    END LOOP;
    RETURN flagfall.answer('ok', jsonb_build_object('settlements', market.settlements_json(trips)));
END
$$;

-- Erases a person from the market once the other daemons have done so, and forgets whose the pseudonym is. `record_id`
-- names the erasure's line in the record of erasures, and `seen` says whether trip-svc knew the person.
CREATE OR REPLACE FUNCTION market.erasure_finish(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    person      text := command ->> 'person_id';
    obstacle    text := market.erasure_obstacle(person, market.erasure_waits_for_money(command));
    reply       jsonb := market.erasure_json(person, command @> '{"seen": true}');
    alias       text;
    payment     market.payments;
    auction_ids uuid[] := ARRAY(SELECT * FROM market.person_auction_ids(person));
BEGIN
    IF obstacle IS NOT NULL THEN
        RETURN flagfall.refuse('person_busy', obstacle);
    END IF;
    INSERT INTO market.erasures_done SELECT (command ->> 'record_id')::uuid WHERE command ? 'record_id';
    SELECT pseudonym INTO alias FROM market.erasures WHERE person_id = person FOR UPDATE;
    IF FOUND THEN
        FOR payment IN SELECT * FROM market.payments
                       WHERE payer_id = person AND status = 'unclaimed' AND command -> 'write_off' = 'true'
                       ORDER BY id FOR NO KEY UPDATE LOOP
            PERFORM market.payment_status_set(payment, 'written_off', NULL, command #>> '{caller,id}');
        END LOOP;
        PERFORM flagfall.events_redact(auction_ids || ARRAY(
            SELECT id FROM market.orders WHERE buyer_id = person
            UNION ALL SELECT id FROM market.payments WHERE payer_id = person));
        UPDATE market.auctions SET version = version + 1, merchant_id = flagfall.pseudonymize(merchant_id, person, alias),
            leader_id = flagfall.pseudonymize(leader_id, person, alias),
            winner_id = flagfall.pseudonymize(winner_id, person, alias)
        WHERE id = ANY (auction_ids);
        UPDATE market.auctions SET listed_by = alias WHERE listed_by = person;
        UPDATE market.bids SET bidder_id = alias WHERE bidder_id = person;
        UPDATE market.orders SET buyer_id = alias WHERE buyer_id = person;
        UPDATE market.passes SET checked_in_by = alias WHERE checked_in_by = person;
        -- The address of a provider's page is removed too, because VNPay's contains the payer's IP address.
        UPDATE market.payments SET payer_id = alias, url = NULL WHERE payer_id = person;
        UPDATE market.payments SET driver_id = alias WHERE driver_id = person;
        UPDATE market.ledger SET actor_id = alias WHERE actor_id = person;
        PERFORM market.keys_erase(person, '{operator, driver, merchant}');
        DELETE FROM market.erasures WHERE person_id = person;
    END IF;
    RETURN flagfall.answer('ok', reply);
END
$$;

-- Why a person cannot be erased now, or NULL. Any bidder must wait until the auction's winner has paid, since they may
-- be offered the lot next. Unless `waits_for_money`, money is an obstacle only while a provider's page can still take
-- some.
CREATE OR REPLACE FUNCTION market.erasure_obstacle(person text, waits_for_money boolean)
RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN CASE
        WHEN EXISTS (SELECT FROM market.orders WHERE buyer_id = person AND status IN ('queued', 'held'))
          OR EXISTS (SELECT FROM market.outbox JOIN market.passes USING (code) JOIN market.orders ON orders.id = order_id
                     WHERE buyer_id = person)
        THEN 'The person has an order under way.'
        WHEN EXISTS (SELECT FROM market.auctions AS auction
                     WHERE id IN (SELECT * FROM market.person_auction_ids(person))
                       AND (status IN ('scheduled', 'open')
                            OR EXISTS (SELECT FROM market.orders WHERE auction_id = auction.id AND status = 'held')))
        THEN 'The person has a bid or a listing in an auction that is not settled.'
        WHEN EXISTS (SELECT FROM market.payments AS payment
                     WHERE person IN (payer_id, driver_id) AND status = 'pending' AND CASE
                         WHEN provider <> 'manual' THEN expires_at > now() OR waits_for_money
                         ELSE expires_at > now() AND waits_for_money AND market.payment_obstacle(payment) IS NULL END)
        THEN 'The person has a payment pending.'
        WHEN waits_for_money AND EXISTS (SELECT FROM market.payments WHERE payer_id = person AND status = 'unclaimed')
        THEN 'The person is owed back the money of an unclaimed payment. Refund it, or write it off.'
        WHEN waits_for_money THEN (
            SELECT format('The person has paid for order %s, whose booking is unused. Refund it, or write it off.',
                          order_id)
            FROM market.person_unused_passes(person) WHERE expires_at IS NULL LIMIT 1) END;
END
$$;

-- Whether the erasure is to be refused while money is owed by or to the person. Otherwise the command has asked for
-- that money to be written off, or left as it is.
CREATE OR REPLACE FUNCTION market.erasure_waits_for_money(command jsonb) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT NOT (command @> '{"write_off": true}' OR command @> '{"leave_unsettled": true}')
$$;

-- The reply to an erasure that is about to finish. It warns of an id that nobody has used, which was most likely
-- mistyped.
CREATE OR REPLACE FUNCTION market.erasure_json(person text, was_seen_elsewhere boolean)
RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF was_seen_elsewhere OR market.person_is_known(person) THEN
        RETURN jsonb_strip_nulls(jsonb_build_object('done', true, 'takings', market.money_collected_json(person)));
    END IF;
    RETURN jsonb_build_object('done', true, 'seen', false, 'notice',
        'Nobody of that id was found: they have been erased already, or it is not their id. A telephone caller''s name or '
        'number is no id. Find their trips with GET /v1/trips?passenger=, and erase the rider_id of each.');
END
$$;

-- Whether the market has any record of somebody with this id, in any role.
CREATE OR REPLACE FUNCTION market.person_is_known(person text) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT EXISTS (SELECT FROM market.orders WHERE buyer_id = person)
        OR EXISTS (SELECT FROM market.bids WHERE bidder_id = person)
        OR EXISTS (SELECT FROM market.auctions WHERE person IN (merchant_id, listed_by))
        OR EXISTS (SELECT FROM market.passes WHERE checked_in_by = person)
$$;

-- The auctions that a person has bid in, or has listed as a merchant.
CREATE OR REPLACE FUNCTION market.person_auction_ids(person text) RETURNS SETOF uuid LANGUAGE sql STABLE AS $$
    SELECT auction_id FROM market.bids WHERE bidder_id = person
    UNION SELECT id FROM market.auctions WHERE merchant_id = person
$$;

-- The passes that a person has paid money for, and that are neither checked in nor expired.
CREATE OR REPLACE FUNCTION market.person_unused_passes(person text)
RETURNS SETOF market.passes LANGUAGE sql STABLE AS $$
    SELECT pass.* FROM market.orders JOIN market.passes AS pass ON order_id = id
    WHERE buyer_id = person AND status = 'paid' AND amount > 0 AND checked_in_at IS NULL
      AND coalesce(pass.expires_at > now(), true)
$$;

-- By currency, all the money that the company has collected and kept for a person's trips as a driver and lots as a
-- merchant. Cash that they took themselves is left out.
CREATE OR REPLACE FUNCTION market.money_collected_json(person text) RETURNS jsonb LANGUAGE sql STABLE AS $$
    WITH collected AS (
        SELECT * FROM market.payments AS payment
        WHERE driver_id = person
          AND NOT EXISTS (SELECT FROM market.ledger WHERE payment_id = payment.id AND actor_id = person)
        UNION ALL SELECT payment.* FROM market.auctions AS lot JOIN market.orders AS o ON auction_id = lot.id
                  JOIN market.payments AS payment ON subject_id = o.id WHERE merchant_id = person)
    SELECT jsonb_agg(sums ORDER BY currency)
    FROM (SELECT currency, sum(amount - refunded_amount) AS amount FROM collected
          WHERE status = 'paid' GROUP BY currency) AS sums
$$;
