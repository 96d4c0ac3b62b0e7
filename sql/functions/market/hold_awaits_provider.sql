-- Whether an overdue order keeps its stock a little longer, because a page was open for it and the provider has
-- yet to be asked whether it took the money in time.
CREATE OR REPLACE FUNCTION market.hold_awaits_provider(o market.orders) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN o.deadline_at > now() - interval '30 s' AND EXISTS (
        SELECT FROM market.payments WHERE subject_id = o.id AND status = 'pending' AND provider <> 'manual'
                                      AND expires_at <= o.deadline_at AND NOT was_asked_at_end);
END
$$;
