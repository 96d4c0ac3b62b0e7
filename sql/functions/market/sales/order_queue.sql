-- Decides the orders that were placed with `Prefer: respond-async`, which wait in the table with the status `queued`.

-- Decides some queued orders of one sale. It takes the next sale after the one that was served `last`, so that a long
-- queue cannot hold up other sales.
CREATE OR REPLACE FUNCTION market.order_queue_drain(last jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    sale market.sales;
BEGIN
    SELECT * INTO sale FROM market.sales WHERE id = coalesce(
        (SELECT sale_id FROM market.orders WHERE status = 'queued' AND sale_id > flagfall.as_id(last ->> 'id')
         ORDER BY sale_id LIMIT 1),
        (SELECT sale_id FROM market.orders WHERE status = 'queued' ORDER BY sale_id LIMIT 1)) FOR NO KEY UPDATE;
    IF NOT FOUND THEN
        RETURN flagfall.answer('not_found');
    END IF;
    PERFORM market.queued_orders_decide(sale);
    RETURN flagfall.answer('ok', NULL, jsonb_build_object('item', market.sale_version_bump(sale.id)));
END
$$;

-- Gives each of a locked sale's oldest queued orders its stock, or refuses it with a reason. Returns how many were
-- decided. A refused order is kept for a day, so that its buyer can read the reason.
CREATE OR REPLACE FUNCTION market.queued_orders_decide(sale market.sales) RETURNS integer LANGUAGE plpgsql AS $$
DECLARE
    ids        uuid[];
    buyers     text[];
    type_ids   text[];
    quantities integer[];
    outcomes   text[];
    free_ids   uuid[];
BEGIN
    SELECT array_agg(id), array_agg(buyer_id), array_agg(ticket_type), array_agg(quantity), array_agg(NULL::text)
    INTO ids, buyers, type_ids, quantities, outcomes
    FROM (SELECT *, sum(CASE WHEN amount = 0 AND voucher_amount > 0 THEN quantity ELSE 1 END)
                    OVER (ORDER BY id ROWS UNBOUNDED PRECEDING) AS work
          FROM market.orders WHERE sale_id = sale.id AND status = 'queued' ORDER BY id LIMIT 2000) AS oldest
    -- Each free voucher counts as work, since it is issued here. Too many would time the statement out at every try.
    WHERE work <= 2000;
    IF ids IS NULL THEN
        RETURN 0;
    END IF;
    outcomes := market.stock_allocate(sale, outcomes, buyers, type_ids, quantities);
    WITH decided AS (
        UPDATE market.orders AS o
        SET version = version + 1, reason = nullif(outcome, 'created'),
            status = CASE WHEN outcome <> 'created' THEN 'refused' WHEN amount > 0 THEN 'held' ELSE 'paid' END,
            deadline_at = clock_timestamp() + CASE WHEN outcome <> 'created' THEN interval '25 hours'
                                                   WHEN amount > 0 THEN make_interval(secs => sale.hold_s) END
        FROM unnest(ids, outcomes) AS given (id, outcome) WHERE o.id = given.id
        RETURNING o.id, status)
    SELECT array_agg(id) INTO free_ids FROM decided WHERE status = 'paid';
    PERFORM market.passes_issue(free_ids);
    RETURN cardinality(ids);
END
$$;
