-- Flash sales as operators create and edit them, and as everybody reads them.

-- A sale as the API shows it, with its ticket types and their totals.
CREATE OR REPLACE FUNCTION market.sale_json(sale market.sales) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT to_jsonb(sale) - 'edited_version' || jsonb_build_object(
            'opens_at', flagfall.rfc3339(sale.opens_at), 'closes_at', flagfall.rfc3339(sale.closes_at),
            'stock', sum(stock), 'remaining', sum(stock - taken), 'price', min(price),
            'ticket_types', jsonb_agg(
                to_jsonb(ticket_type) - '{sale_id, place, taken}'::text[]
                    || jsonb_build_object('remaining', stock - taken)
                ORDER BY place))
        FROM market.ticket_types AS ticket_type WHERE sale_id = sale.id);
END
$$;

-- Reads one sale.
CREATE OR REPLACE FUNCTION market.sale_get(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    sale market.sales;
BEGIN
    SELECT * INTO sale FROM market.sales WHERE id = flagfall.as_id(command ->> 'id');
    RETURN CASE WHEN FOUND THEN flagfall.answer('ok', market.sale_json(sale)) ELSE flagfall.answer('not_found') END;
END
$$;

-- Reads a page of sales, newest first.
CREATE OR REPLACE FUNCTION market.sale_list(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN flagfall.page(command, 'sales', ARRAY(
        SELECT market.sale_json(sale) FROM market.sales AS sale WHERE id < flagfall.page_end(command)
        ORDER BY id DESC LIMIT (command -> 'limit')::integer + 1), 'id');
END
$$;

-- Creates a sale with its ticket types.
CREATE OR REPLACE FUNCTION market.sale_create(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    replay flagfall.result := market.listing_replay_lookup(command);
    sale   market.sales := jsonb_populate_record(NULL::market.sales, command);
    shown  jsonb;
BEGIN
    IF replay.outcome IS NOT NULL THEN
        RETURN replay;
    ELSIF sale.closes_at <= sale.opens_at THEN
        RETURN flagfall.invalid_field('closes_at', 'must be after opens_at');
    END IF;
    sale.id := flagfall.new_id();
    sale.version := 0;
    sale.edited_version := 1;
    sale.opens_at := coalesce(sale.opens_at, least(now(), sale.closes_at - interval '1 s'));
    INSERT INTO market.sales SELECT sale.*;
    PERFORM market.ticket_types_upsert(sale.id, command -> 'ticket_types');
    shown := market.sale_version_bump(sale.id);
    RETURN market.key_store(command, flagfall.answer('created', shown, jsonb_build_object('item', shown)));
END
$$;

-- Changes the fields of a sale that the command names. A stock, price or voucher that is given outside `ticket_types`
-- belongs to the sale's only ticket type.
CREATE OR REPLACE FUNCTION market.sale_edit(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    sale  market.sales;
    types jsonb := coalesce(command -> 'ticket_types', '[]');
    taken integer;
    shown jsonb;
BEGIN
    SELECT * INTO sale FROM market.sales WHERE id = flagfall.as_id(command ->> 'id') FOR NO KEY UPDATE;
    IF NOT FOUND THEN
        RETURN flagfall.answer('not_found');
    ELSIF NOT market.if_match_allows_edit(command, sale.edited_version, sale.version) THEN
        RETURN flagfall.answer('precondition_failed');
    END IF;
    sale := jsonb_populate_record(sale, command);
    IF sale.closes_at <= sale.opens_at THEN
        RETURN flagfall.invalid_field('closes_at', 'must be after opens_at');
    END IF;

    IF command ?| '{stock, price, voucher_amount, voucher_days}' THEN
        SELECT jsonb_agg(to_jsonb(ticket_type) || (command - 'id')) INTO types
        FROM market.ticket_types AS ticket_type WHERE sale_id = sale.id;
        IF jsonb_array_length(types) > 1 THEN
            RETURN flagfall.invalid_field('ticket_types', 'must say which is meant, since the sale has several');
        END IF;
    END IF;
    SELECT ticket_type.taken INTO taken
    FROM market.ticket_types AS ticket_type JOIN jsonb_to_recordset(types) AS given (id text, stock integer) USING (id)
    WHERE sale_id = sale.id AND given.stock < ticket_type.taken;
    IF FOUND THEN
        RETURN flagfall.refuse('stock_taken', format('Orders hold %s.', taken));
    ELSIF (SELECT count(*) > @TICKET_TYPES_MAX@
           FROM (SELECT id FROM market.ticket_types WHERE sale_id = sale.id
                 UNION SELECT jsonb_array_elements(types) ->> 'id') AS ids) THEN
        RETURN flagfall.refuse('limit_reached', 'A sale may have @TICKET_TYPES_MAX@ ticket types.');
    END IF;

    UPDATE market.sales SET (title, per_buyer_limit, hold_s, opens_at, closes_at, edited_version)
        = (sale.title, sale.per_buyer_limit, sale.hold_s, sale.opens_at, sale.closes_at, version + 1) WHERE id = sale.id;
    PERFORM market.ticket_types_upsert(sale.id, types);
    shown := market.sale_version_bump(sale.id);
    RETURN flagfall.answer('ok', shown, jsonb_build_object('item', shown));
END
$$;

-- Adds these ticket types to a locked sale, replacing any with the same id. Existing orders keep the terms that they
-- were placed on.
CREATE OR REPLACE FUNCTION market.ticket_types_upsert(sale uuid, types jsonb) RETURNS void LANGUAGE sql AS $$
    INSERT INTO market.ticket_types (sale_id, id, name, price, stock, voucher_amount, voucher_days)
    SELECT sale, id, coalesce(name, id), price, stock, voucher_amount, voucher_days
    FROM jsonb_populate_recordset(NULL::market.ticket_types, types)
    ON CONFLICT (sale_id, id) DO UPDATE
    SET (name, price, stock, voucher_amount, voucher_days)
        = (excluded.name, excluded.price, excluded.stock, excluded.voucher_amount, excluded.voucher_days)
$$;

-- Gives a locked sale a new version, and returns the sale as the API shows it, so that market-svc can cache it.
CREATE OR REPLACE FUNCTION market.sale_version_bump(sale_id uuid) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    sale market.sales;
BEGIN
    UPDATE market.sales SET version = version + 1 WHERE id = sale_id RETURNING * INTO STRICT sale;
    RETURN market.sale_json(sale);
END
$$;
