-- Opens a sale.
CREATE OR REPLACE FUNCTION market.sale_create(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    first flagfall.result := market.twin_lookup(command);
    sale  market.sales := jsonb_populate_record(NULL::market.sales, command);
    shown jsonb;
BEGIN
    IF first.outcome IS NOT NULL THEN
        RETURN first;
    ELSIF sale.closes_at <= sale.opens_at THEN
        RETURN flagfall.fault('closes_at', 'must be after opens_at');
    END IF;
    sale.id := flagfall.new_id();
    sale.version := 0;
    sale.edited_version := 1;
    sale.opens_at := coalesce(sale.opens_at, least(now(), sale.closes_at - interval '1 s'));
    INSERT INTO market.sales SELECT sale.*;
    PERFORM market.ticket_types_put(sale.id, command -> 'ticket_types');
    shown := market.sale_changed(sale.id);
    RETURN market.key_store(command, flagfall.answer('created', shown, jsonb_build_object('item', shown)));
END
$$;
