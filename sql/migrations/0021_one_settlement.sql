-- Up to 0.2.0 a refunded fare could be paid again, which left two payments that both look like the trip's settlement.
-- The refunded one becomes what it would be today: the half of a double payment that was given back. trip-svc's copy
-- already has the other payment's amounts, and only counts the change of payment. No amount changes.
WITH ranked AS (
    SELECT id, row_number() OVER (PARTITION BY subject_id ORDER BY refunded_amount, id DESC) AS rank
    FROM market.payments WHERE subject = 'trip' AND reason IS NULL AND status IN ('paid', 'refunded')
), superseded AS (
    UPDATE market.payments SET reason = 'paid_twice'
    WHERE id IN (SELECT id FROM ranked WHERE rank > 1) AND status = 'refunded' RETURNING subject_id
)
UPDATE trips.settlements SET turn = turn + payments
FROM (SELECT subject_id, count(*) AS payments FROM superseded GROUP BY subject_id) AS counted
WHERE trip_id = subject_id;
