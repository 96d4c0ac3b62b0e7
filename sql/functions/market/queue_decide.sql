-- Gives the oldest queued orders of a locked sale their stock, or a reason. Returns how many there were.
CREATE OR REPLACE FUNCTION market.queue_decide(sale market.sales) RETURNS integer LANGUAGE plpgsql AS $$
DECLARE
    ids        uuid[];
    buyers     text[];
    kinds      text[];
    quantities integer[];
    outcomes   text[];
    free       uuid[];
BEGIN
    SELECT array_agg(id), array_agg(buyer_id), array_agg(ticket_type), array_agg(quantity), array_agg(NULL::text)
    INTO ids, buyers, kinds, quantities, outcomes
    FROM (SELECT *, sum(CASE WHEN amount = 0 AND voucher_amount > 0 THEN quantity ELSE 1 END)
                    OVER (ORDER BY id ROWS UNBOUNDED PRECEDING) AS work
          FROM market.orders WHERE sale_id = sale.id AND status = 'queued' ORDER BY id LIMIT 2000) AS oldest
    WHERE work <= 2000; -- free vouchers are issued here, and too many would outlast the statement at every try
    IF ids IS NULL THEN
        RETURN 0;
    END IF;
    outcomes := market.stock_allot(sale, outcomes, buyers, kinds, quantities);
    WITH decided AS (
        UPDATE market.orders AS o
        SET version = version + 1, reason = nullif(outcome, 'created'),
            status = CASE WHEN outcome <> 'created' THEN 'refused' WHEN amount > 0 THEN 'held' ELSE 'paid' END,
            deadline_at = clock_timestamp() + CASE WHEN outcome <> 'created' THEN interval '25 hours'
                                                   WHEN amount > 0 THEN make_interval(secs => sale.hold_s) END
        FROM unnest(ids, outcomes) AS given (id, outcome) WHERE o.id = given.id
        RETURNING o.id, status)
    SELECT array_agg(id) INTO free FROM decided WHERE status = 'paid';
    PERFORM market.passes_issue(free);
    RETURN cardinality(ids);
END
$$;
