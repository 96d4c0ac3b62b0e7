-- Changes what the command names of a sale. A bare stock, price or voucher is that of its only ticket type.
CREATE OR REPLACE FUNCTION market.sale_edit(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    sale  market.sales;
    kinds jsonb := coalesce(command -> 'ticket_types', '[]');
    taken integer;
    shown jsonb;
BEGIN
    SELECT * INTO sale FROM market.sales WHERE id = flagfall.as_id(command ->> 'id') FOR NO KEY UPDATE;
    IF NOT FOUND THEN
        RETURN flagfall.answer('not_found');
    ELSIF NOT market.edit_may_land(command, sale.edited_version, sale.version) THEN
        RETURN flagfall.answer('precondition_failed');
    END IF;
    sale := jsonb_populate_record(sale, command);
    IF sale.closes_at <= sale.opens_at THEN
        RETURN flagfall.fault('closes_at', 'must be after opens_at');
    END IF;

    IF command ?| '{stock, price, voucher_amount, voucher_days}' THEN
        SELECT jsonb_agg(to_jsonb(kind) || (command - 'id')) INTO kinds
        FROM market.ticket_types AS kind WHERE sale_id = sale.id;
        IF jsonb_array_length(kinds) > 1 THEN
            RETURN flagfall.fault('ticket_types', 'must say which is meant, since the sale has several');
        END IF;
    END IF;
    SELECT kind.taken INTO taken
    FROM market.ticket_types AS kind JOIN jsonb_to_recordset(kinds) AS given (id text, stock integer) USING (id)
    WHERE sale_id = sale.id AND given.stock < kind.taken;
    IF FOUND THEN
        RETURN flagfall.refuse('stock_taken', format('Orders hold %s.', taken));
    ELSIF (SELECT count(*) > 50 FROM (SELECT id FROM market.ticket_types WHERE sale_id = sale.id
                                      UNION SELECT jsonb_array_elements(kinds) ->> 'id') AS ids) THEN
        RETURN flagfall.refuse('limit_reached', 'A sale may have 50 ticket types.');
    END IF;

    UPDATE market.sales SET (title, per_buyer_limit, hold_s, opens_at, closes_at, edited_version)
        = (sale.title, sale.per_buyer_limit, sale.hold_s, sale.opens_at, sale.closes_at, version + 1) WHERE id = sale.id;
    PERFORM market.ticket_types_put(sale.id, kinds);
    shown := market.sale_changed(sale.id);
    RETURN flagfall.answer('ok', shown, jsonb_build_object('item', shown));
END
$$;
