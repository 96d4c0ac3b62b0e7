-- Decides and commits a batch of orders for one sale, in the order of their arrival.
CREATE OR REPLACE FUNCTION market.orders_place(batch jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    sale       market.sales;
    refusal    text;
    names      text[];
    outcomes   text[];
    bodies     text[];
    keys       text[];
    buyers     text[];
    kinds      text[];
    quantities integer[];
    queued     boolean[];
    made       text[];
    drained    integer := 0;
BEGIN
    SELECT * INTO sale FROM market.sales WHERE id = flagfall.as_id(batch ->> 'id') FOR NO KEY UPDATE;
    SELECT * INTO outcomes, bodies FROM market.batch_replays(batch);
    refusal := CASE WHEN sale.id IS NULL THEN 'not_found' WHEN clock_timestamp() < sale.opens_at THEN 'not_open'
                    WHEN clock_timestamp() >= sale.closes_at THEN 'sale_closed' END;
    IF refusal IS NOT NULL THEN
        PERFORM flagfall.commit_lazily();
        RETURN market.batch_answer(batch, array_replace(outcomes, NULL, refusal), bodies, NULL, NULL);
    END IF;

    SELECT * INTO keys, buyers, kinds, quantities, queued
    FROM jsonb_to_record(batch) AS (keys text[], callers text[], ticket_type text[], quantity integer[], queued boolean[]);
    names := ARRAY(SELECT id FROM market.ticket_types WHERE sale_id = sale.id);
    kinds := array_replace(kinds, NULL, CASE WHEN cardinality(names) = 1 THEN names[1] ELSE '' END);
    IF keys IS NOT NULL AND sale.per_buyer_limit > 1 THEN
        outcomes := market.orders_refuse_twins(sale.id, outcomes, keys, buyers, kinds, quantities);
    END IF;
    FOR place IN 1 .. cardinality(buyers) LOOP
        outcomes[place] := coalesce(outcomes[place], CASE WHEN kinds[place] <> ALL (names) THEN 'unknown_ticket_type'
                                                          WHEN queued[place] THEN 'accepted' END);
    END LOOP;
    IF array_position(outcomes, NULL) IS NOT NULL THEN
        drained := market.queue_decide(sale);
        outcomes := market.stock_allot(sale, outcomes, buyers, kinds, quantities);
    END IF;

    IF outcomes && '{created, accepted}' THEN
        made := market.orders_insert(sale, outcomes, bodies, buyers, kinds, quantities);
    END IF;
    IF made IS NULL AND drained = 0 THEN
        PERFORM flagfall.commit_lazily();
        RETURN market.batch_answer(batch, outcomes, bodies, NULL, jsonb_build_object('item', market.sale_json(sale)));
    END IF;
    RETURN market.batch_answer(batch, outcomes, bodies, made, jsonb_build_object(
        'item', market.sale_changed(sale.id), 'queued', true = ANY (queued)));
EXCEPTION WHEN unique_violation THEN
    -- A request for something else has just taken one of the keys, and can be seen by now.
    RETURN market.orders_place(batch);
END
$$;
