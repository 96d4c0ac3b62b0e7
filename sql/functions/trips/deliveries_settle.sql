-- Records attempts: [{id, error, gone}]. What was taken goes. The rest is put off for longer each
-- time, for about three days in all. A receiver that says it has gone is sent nothing more.
CREATE OR REPLACE FUNCTION trips.deliveries_settle(results jsonb) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    pauses constant interval[] := '{1 s, 5 s, 30 s, 5 min, 30 min, 2 h, 5 h, 10 h, 24 h, 24 h}';
BEGIN
    WITH result AS (
        SELECT * FROM jsonb_to_recordset(results) AS (id bigint, error text, gone boolean)
    ), taken AS (
        DELETE FROM trips.deliveries WHERE id = ANY (ARRAY(SELECT id FROM result WHERE error IS NULL))
    ), failed AS (
        UPDATE trips.deliveries AS delivery
        SET attempts = attempts + 1, error = result.error, due_at = now() + pauses[attempts + 1] * (1 + random() / 4)
        FROM result WHERE delivery.id = result.id AND result.error IS NOT NULL RETURNING sink_id, gone)
    UPDATE trips.sinks SET disabled = true WHERE id IN (SELECT sink_id FROM failed WHERE gone);
END
$$;
