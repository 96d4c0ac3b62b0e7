-- For erasure: takes the `debts` that trip-svc knows of no settlement for. Those that have none here either are
-- written off if the command says so, and are otherwise an obstacle. The body is the news for trip-svc.
CREATE OR REPLACE FUNCTION market.debts_settle(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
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
        payment.version := 0; -- which is not announced
        INSERT INTO market.payments SELECT payment.*;
        PERFORM market.payment_move(payment, 'written_off', NULL, command #>> '{caller,id}');
    END LOOP;
    RETURN flagfall.answer('ok', jsonb_build_object('settlements', market.settlements_json(trips)));
END
$$;
