-- Erases a person from the market, once the other daemons have, and forgets whose the pseudonym is.
-- `record_id` names the line that the record of erasures has been given, and `seen` is trip-svc's word on the person.
CREATE OR REPLACE FUNCTION market.erasure_finish(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    person   text := command ->> 'person_id';
    obstacle text := market.erasure_obstacle(person, market.erasure_waits_for_money(command));
    reply    jsonb := market.erasure_json(person, command @> '{"seen": true}');
    alias    text;
    payment  market.payments;
    theirs   uuid[] := ARRAY(SELECT auction_id FROM market.bids WHERE bidder_id = person
                             UNION SELECT id FROM market.auctions WHERE merchant_id = person);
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
            PERFORM market.payment_move(payment, 'written_off', NULL, command #>> '{caller,id}');
        END LOOP;
        PERFORM flagfall.events_redact(theirs || ARRAY(SELECT id FROM market.orders WHERE buyer_id = person
                                                       UNION ALL SELECT id FROM market.payments WHERE payer_id = person));
        UPDATE market.auctions SET version = version + 1, merchant_id = flagfall.renamed(merchant_id, person, alias),
            leader_id = flagfall.renamed(leader_id, person, alias), winner_id = flagfall.renamed(winner_id, person, alias)
        WHERE id = ANY (theirs);
        UPDATE market.auctions SET listed_by = alias WHERE listed_by = person;
        UPDATE market.bids SET bidder_id = alias WHERE bidder_id = person;
        UPDATE market.orders SET buyer_id = alias WHERE buyer_id = person;
        UPDATE market.passes SET checked_in_by = alias WHERE checked_in_by = person;
        -- The address of a provider's page can hold the payer's own.
        UPDATE market.payments SET payer_id = alias, url = NULL WHERE payer_id = person;
        UPDATE market.payments SET driver_id = alias WHERE driver_id = person;
        UPDATE market.ledger SET actor_id = alias WHERE actor_id = person;
        PERFORM market.keys_erase(person, '{operator, driver, merchant}');
        DELETE FROM market.erasures WHERE person_id = person;
    END IF;
    RETURN flagfall.answer('ok', reply);
END
$$;
