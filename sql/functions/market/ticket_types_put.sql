-- Adds these ticket types to a locked sale, or replaces those that it has. Orders keep their terms.
CREATE OR REPLACE FUNCTION market.ticket_types_put(sale uuid, kinds jsonb) RETURNS void LANGUAGE sql AS $$
    INSERT INTO market.ticket_types (sale_id, id, name, price, stock, voucher_amount, voucher_days)
    SELECT sale, id, coalesce(name, id), price, stock, voucher_amount, voucher_days
    FROM jsonb_populate_recordset(NULL::market.ticket_types, kinds)
    ON CONFLICT (sale_id, id) DO UPDATE
    SET (name, price, stock, voucher_amount, voucher_days)
        = (excluded.name, excluded.price, excluded.stock, excluded.voucher_amount, excluded.voucher_days)
$$;
