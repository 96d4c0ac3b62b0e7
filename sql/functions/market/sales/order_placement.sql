-- Places a batch of orders for one sale. This is the hot path of a flash sale: hundreds of requests share one row lock
-- and one commit. The requests travel as parallel arrays, with one place for each in the order of arrival. A NULL in
-- `outcomes` marks a request that is still undecided, and each step decides some of those. See also writes/batches.sql.

-- Decides and commits a batch of orders for one sale, in the order of their arrival. Orders that are already queued get
-- their stock first. A request that asked to be queued is only stored, with the outcome `accepted`.
CREATE OR REPLACE FUNCTION market.orders_place(batch jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    sale        market.sales;
    refusal     text;
    known_types text[];
    outcomes    text[];
    bodies      text[];
    keys        text[];
    buyers      text[];
    type_ids    text[];
    quantities  integer[];
    queued      boolean[];
    new_bodies  text[];
    drained     integer := 0;
BEGIN
    SELECT * INTO sale FROM market.sales WHERE id = flagfall.as_id(batch ->> 'id') FOR NO KEY UPDATE;
    SELECT * INTO outcomes, bodies FROM market.batch_keys_lookup(batch);
    refusal := CASE WHEN sale.id IS NULL THEN 'not_found' WHEN clock_timestamp() < sale.opens_at THEN 'not_open'
                    WHEN clock_timestamp() >= sale.closes_at THEN 'sale_closed' END;
    IF refusal IS NOT NULL THEN
        PERFORM flagfall.commit_lazily();
        RETURN market.batch_finish(batch, array_replace(outcomes, NULL, refusal), bodies, NULL, NULL);
    END IF;

    SELECT * INTO keys, buyers, type_ids, quantities, queued
    FROM jsonb_to_record(batch)
         AS (keys text[], callers text[], ticket_type text[], quantity integer[], queued boolean[]);
    known_types := ARRAY(SELECT id FROM market.ticket_types WHERE sale_id = sale.id);
    type_ids := array_replace(type_ids, NULL, CASE WHEN cardinality(known_types) = 1 THEN known_types[1] ELSE '' END);
    IF keys IS NOT NULL AND sale.per_buyer_limit > 1 THEN
        outcomes := market.orders_refuse_duplicates(sale.id, outcomes, keys, buyers, type_ids, quantities);
    END IF;
    FOR place IN 1 .. cardinality(buyers) LOOP
        outcomes[place] := coalesce(outcomes[place], CASE
            WHEN type_ids[place] <> ALL (known_types) THEN 'unknown_ticket_type'
            WHEN queued[place] THEN 'accepted' END);
    END LOOP;
    IF array_position(outcomes, NULL) IS NOT NULL THEN
        drained := market.queued_orders_decide(sale);
        outcomes := market.stock_allocate(sale, outcomes, buyers, type_ids, quantities);
    END IF;

    IF outcomes && '{created, accepted}' THEN
        new_bodies := market.sale_orders_insert(sale, outcomes, bodies, buyers, type_ids, quantities);
    END IF;
    IF new_bodies IS NULL AND drained = 0 THEN
        PERFORM flagfall.commit_lazily();
        RETURN market.batch_finish(batch, outcomes, bodies, NULL, jsonb_build_object('item', market.sale_json(sale)));
    END IF;
    RETURN market.batch_finish(batch, outcomes, bodies, new_bodies, jsonb_build_object(
        'item', market.sale_version_bump(sale.id), 'queued', true = ANY (queued)));
EXCEPTION WHEN unique_violation THEN
    -- A request for another item has just committed one of the idempotency keys. A second try will find it.
    RETURN market.orders_place(batch);
END
$$;

-- Refuses, as `just_booked`, each request that has an idempotency key and repeats an order of the last two seconds or
-- an earlier request of this batch. A double tap sends the same order twice under different keys. Returns the outcomes.
CREATE OR REPLACE FUNCTION market.orders_refuse_duplicates(
    sale uuid, outcomes text[], keys text[], buyers text[], type_ids text[], quantities integer[])
RETURNS text[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT CASE WHEN outcome IS NULL AND key IS NOT NULL AND (
                        row_number() OVER (PARTITION BY buyer COLLATE "C", type_id, wanted, outcome ORDER BY place) > 1
                        OR (SELECT true FROM market.orders
                            WHERE buyer_id = buyer AND sale_id = sale AND status IN ('held', 'paid', 'queued')
                              AND ticket_type = type_id AND quantity = wanted
                              AND created_at > now() - flagfall.double_tap_window() LIMIT 1))
                    THEN 'just_booked' ELSE outcome END
        FROM unnest(outcomes, keys, buyers, type_ids, quantities)
             WITH ORDINALITY AS request (outcome, key, buyer, type_id, wanted, place)
        ORDER BY place);
END
$$;

-- Takes stock of a locked sale for each undecided request in turn, within each buyer's limit. Returns the outcomes, in
-- which those requests are now `created`, `buyer_limit` or `sold_out`.
CREATE OR REPLACE FUNCTION market.stock_allocate(
    sale market.sales, outcomes text[], buyers text[], type_ids text[], quantities integer[])
RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    known_types text[];
    remaining   integer[];
    holdings    integer[]; -- For each request, how many tickets its buyer has.
    earlier     integer[]; -- For each request, the place of the same buyer's previous request in the batch.
    type_index  integer;
BEGIN
    SELECT array_agg(id), array_agg(stock - taken) INTO known_types, remaining
    FROM market.ticket_types WHERE sale_id = sale.id;
    IF 0 = ALL (remaining) THEN
        RETURN array_replace(outcomes, NULL, 'sold_out');
    END IF;
    -- BETWEEN stands for IN ('held', 'paid'): no status sorts between them, and a range is one descent of the index.
    SELECT array_agg(held ORDER BY place), array_agg(before ORDER BY place) INTO holdings, earlier FROM (
        SELECT place, lag(place) OVER (PARTITION BY buyer COLLATE "C" ORDER BY place) AS before,
               (SELECT coalesce(sum(quantity), 0) FROM market.orders
                WHERE buyer_id = buyer AND sale_id = sale.id AND status BETWEEN 'held' AND 'paid') AS held
        FROM unnest(buyers) WITH ORDINALITY AS request (buyer, place)) AS requests;

    FOR place IN 1 .. cardinality(buyers) LOOP
        holdings[place] := holdings[coalesce(earlier[place], place)];
        CONTINUE WHEN outcomes[place] IS NOT NULL;
        type_index := array_position(known_types, type_ids[place]);
        IF holdings[place] + quantities[place] > sale.per_buyer_limit THEN
            outcomes[place] := 'buyer_limit';
        ELSIF quantities[place] > remaining[type_index] THEN
            outcomes[place] := 'sold_out';
        ELSE
            outcomes[place] := 'created';
            holdings[place] := holdings[place] + quantities[place];
            remaining[type_index] := remaining[type_index] - quantities[place];
        END IF;
    END LOOP;

    UPDATE market.ticket_types SET taken = stock - remaining[array_position(known_types, id)]
    WHERE sale_id = sale.id AND taken <> stock - remaining[array_position(known_types, id)];
    RETURN outcomes;
END
$$;

-- Stores an order for each request that has succeeded and is not a replay, and returns their reply bodies. An order
-- that has its stock and costs nothing is paid at once.
CREATE OR REPLACE FUNCTION market.sale_orders_insert(
    sale market.sales, outcomes text[], bodies text[], buyers text[], type_ids text[], quantities integer[])
RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    -- An id ends with the request's place in three hexadecimal digits, so that ids sort in the order of arrival.
    id_prefix  text := left(flagfall.new_id()::text, 33);
    moment     timestamptz := clock_timestamp();
    hold_end   timestamptz := moment + make_interval(secs => sale.hold_s);
    new_bodies text[];
    free_ids   uuid[];
BEGIN
    WITH placed AS (
        INSERT INTO market.orders AS o
        SELECT (id_prefix || lpad(to_hex(request.place), 3, '0'))::uuid, sale.id, NULL, moment,
               CASE WHEN outcome = 'created' AND price > 0 THEN hold_end END,
               price * quantity, voucher_amount, voucher_days, quantity, 1,
               CASE WHEN outcome = 'accepted' THEN 'queued' WHEN price > 0 THEN 'held' ELSE 'paid' END,
               buyer, type_id, sale.currency
        FROM unnest(outcomes, bodies, buyers, type_ids, quantities)
             WITH ORDINALITY AS request (outcome, body, buyer, type_id, quantity, place)
        JOIN market.ticket_types ON sale_id = sale.id AND id = type_id
        WHERE outcome IN ('created', 'accepted') AND body IS NULL
        RETURNING id, status, market.order_json(o)::text AS body)
    SELECT array_agg(body ORDER BY id), array_agg(id) FILTER (WHERE status = 'paid')
    INTO new_bodies, free_ids FROM placed;
    IF free_ids IS NULL THEN
        RETURN new_bodies;
    END IF;
    PERFORM market.passes_issue(free_ids);
    RETURN ARRAY(SELECT market.order_json(o)::text FROM market.orders AS o
                 WHERE id BETWEEN (id_prefix || '000')::uuid AND (id_prefix || 'fff')::uuid ORDER BY id);
END
$$;
