-- An attempt that is not stored yet, for an order, or else for a trip as trip-svc shows what it has due.
CREATE OR REPLACE FUNCTION market.payment_new(o market.orders, trip jsonb, provider text)
RETURNS market.payments LANGUAGE sql AS $$
    SELECT ROW(
        flagfall.new_id(), 1, 'pending', NULL, coalesce(o.id, (trip ->> 'id')::uuid),
        CASE WHEN o.id IS NULL THEN 'trip' ELSE 'order' END, coalesce(o.buyer_id, trip ->> 'rider_id'),
        trip ->> 'driver_id', provider, coalesce(o.amount, (trip #> '{due,amount}')::bigint),
        coalesce(o.currency, trip #>> '{due,currency}'), NULL, NULL, now(),
        least(o.deadline_at, now() + interval '1 hour'), NULL, 0, NULL, false)::market.payments
$$;
