-- Takes stock of a locked sale, in turn and within each buyer's limit, for the wishes that have no
-- outcome yet. Returns the outcomes, with `created` or a refusal for each of those.
CREATE OR REPLACE FUNCTION market.stock_allot(
    sale market.sales, outcomes text[], buyers text[], kinds text[], quantities integer[])
RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    names     text[];
    remaining integer[];
    holdings  integer[]; -- what each wish's buyer has,
    earlier   integer[]; -- and the place of that buyer's wish before it
    kind      integer;
BEGIN
    SELECT array_agg(id), array_agg(stock - taken) INTO names, remaining
    FROM market.ticket_types WHERE sale_id = sale.id;
    IF 0 = ALL (remaining) THEN
        RETURN array_replace(outcomes, NULL, 'sold_out');
    END IF;
    -- No status sorts between these two, and a range is one descent of the index.
    SELECT array_agg(held ORDER BY place), array_agg(before ORDER BY place) INTO holdings, earlier FROM (
        SELECT place, lag(place) OVER (PARTITION BY buyer COLLATE "C" ORDER BY place) AS before,
               (SELECT coalesce(sum(quantity), 0) FROM market.orders
                WHERE buyer_id = buyer AND sale_id = sale.id AND status BETWEEN 'held' AND 'paid') AS held
        FROM unnest(buyers) WITH ORDINALITY AS wish (buyer, place)) AS wishes;

    FOR place IN 1 .. cardinality(buyers) LOOP
        holdings[place] := holdings[coalesce(earlier[place], place)];
        CONTINUE WHEN outcomes[place] IS NOT NULL;
        kind := array_position(names, kinds[place]);
        IF holdings[place] + quantities[place] > sale.per_buyer_limit THEN
            outcomes[place] := 'buyer_limit';
        ELSIF quantities[place] > remaining[kind] THEN
            outcomes[place] := 'sold_out';
        ELSE
            outcomes[place] := 'created';
            holdings[place] := holdings[place] + quantities[place];
            remaining[kind] := remaining[kind] - quantities[place];
        END IF;
    END LOOP;

    UPDATE market.ticket_types SET taken = stock - remaining[array_position(names, id)]
    WHERE sale_id = sale.id AND taken <> stock - remaining[array_position(names, id)];
    RETURN outcomes;
END
$$;
