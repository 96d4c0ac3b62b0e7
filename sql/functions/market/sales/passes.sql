-- Issues and checks in passes. A pass is what a paid order gives: one booking, which is checked in at the door, or a
-- voucher towards a ride for each of the order's quantity.

-- Issues the passes of orders that have just been paid. Vouchers also go into the outbox, since trip-svc redeems them.
CREATE OR REPLACE FUNCTION market.passes_issue(ids uuid[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    WITH issued AS (
        INSERT INTO market.passes (code, order_id, expires_at)
        SELECT market.pass_code_new(), id,
               CASE WHEN voucher_amount > 0 THEN now() + make_interval(days => voucher_days) END
        FROM market.orders, generate_series(1, CASE WHEN voucher_amount > 0 THEN quantity ELSE 1 END)
        WHERE id = ANY (ids)
        RETURNING code, expires_at)
    INSERT INTO market.outbox (code) SELECT code FROM issued WHERE expires_at IS NOT NULL;
END
$$;

-- A new code of sixty random bits in Crockford's base 32, which has no letters that look like digits. It skips the
-- bytes of the UUID that hold its version and variant, which are not random.
CREATE OR REPLACE FUNCTION market.pass_code_new() RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    bytes bytea := uuid_send(gen_random_uuid());
    code  text := '';
    place integer;
BEGIN
    FOREACH place IN ARRAY ARRAY[0, 1, 2, 3, 4, 5, 10, 11, 12, 13, 14, 15] LOOP
        code := code || substr('0123456789ABCDEFGHJKMNPQRSTVWXYZ', get_byte(bytes, place) % 32 + 1, 1);
    END LOOP;
    RETURN code;
END
$$;

-- A paid order's booking or vouchers, as the API shows them.
CREATE OR REPLACE FUNCTION market.passes_json(o market.orders) RETURNS json LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT json_agg(CASE WHEN o.voucher_amount > 0
            THEN json_build_object('kind', 'voucher', 'code', code, 'amount', o.voucher_amount,
                                   'expires_at', flagfall.rfc3339(expires_at))
            ELSE json_build_object('kind', 'booking', 'code', code, 'checked_in_at', flagfall.rfc3339(checked_in_at))
        END ORDER BY code) FROM market.passes WHERE order_id = o.id);
END
$$;

-- Checks in a booking by its code, which uses it up. A merchant may check in only the bookings of their own auctions,
-- and nobody may check in a booking that they bought.
CREATE OR REPLACE FUNCTION market.check_in(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    replay flagfall.result := market.key_lookup(command);
    given  text := flagfall.pass_code_normalize(command ->> 'code');
    o      market.orders;
    pass   market.passes;
BEGIN
    IF replay.outcome IS NOT NULL THEN
        RETURN replay;
    END IF;
    SELECT * INTO o FROM market.orders
    WHERE id = (SELECT order_id FROM market.passes WHERE code = given) AND voucher_amount = 0 AND (
        command #>> '{caller,role}' <> 'merchant'
        OR (SELECT merchant_id FROM market.auctions WHERE id = auction_id) = command #>> '{caller,id}')
    FOR NO KEY UPDATE;
    IF NOT FOUND THEN
        RETURN flagfall.refuse('not_found', 'No booking has this code.');
    END IF;
    SELECT * INTO pass FROM market.passes WHERE code = given;
    IF o.buyer_id = command #>> '{caller,id}' THEN
        RETURN flagfall.answer('own_deal');
    ELSIF o.status <> 'paid' THEN
        RETURN flagfall.refuse('wrong_status', format('The order is %s.', o.status));
    ELSIF pass.checked_in_at IS NOT NULL THEN
        RETURN flagfall.refuse('checked_in', format('It was checked in at %s.', flagfall.rfc3339(pass.checked_in_at)));
    END IF;
    UPDATE market.passes SET checked_in_at = now(), checked_in_by = command #>> '{caller,id}' WHERE code = given;
    UPDATE market.orders SET version = version + 1 WHERE id = o.id;
    RETURN market.key_store(command, flagfall.answer('ok', jsonb_build_object(
        'order_id', o.id, 'sale_id', o.sale_id, 'auction_id', o.auction_id, 'ticket_type', o.ticket_type,
        'quantity', o.quantity, 'checked_in_at', flagfall.rfc3339(now()),
        'title', coalesce((SELECT title FROM market.sales WHERE id = o.sale_id),
                          (SELECT title FROM market.auctions WHERE id = o.auction_id)))));
END
$$;

-- Whether an order's booking has been used.
CREATE OR REPLACE FUNCTION market.order_is_checked_in(o market.orders) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT EXISTS (SELECT FROM market.passes WHERE order_id = o.id AND checked_in_at IS NOT NULL)
$$;
