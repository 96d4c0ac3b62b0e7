-- Notes that a payment's provider has had its chance to tell of money since the page's time was up.
CREATE OR REPLACE FUNCTION market.payment_asked_at_end(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
BEGIN
    PERFORM flagfall.commit_lazily();
    UPDATE market.payments SET was_asked_at_end = true
    WHERE id = (command ->> 'id')::uuid AND status = 'pending' AND NOT was_asked_at_end;
    RETURN flagfall.answer('ok');
END
$$;
