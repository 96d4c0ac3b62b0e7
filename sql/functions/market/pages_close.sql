-- These orders or trips can no longer be paid for, so Stripe's job is to end their pages now. VNPay has no way
-- to end one early.
CREATE OR REPLACE FUNCTION market.pages_close(subjects uuid[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE market.payments SET expires_at = now(), inquire_at = now()
    WHERE subject_id = ANY (subjects) AND status = 'pending' AND provider = 'stripe' AND expires_at > now();
END
$$;
