-- For erasure: the events of these subjects that have yet to be taken will tell only of a version and a status.
CREATE OR REPLACE FUNCTION flagfall.events_redact(subjects uuid[])
RETURNS void LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF EXISTS (SELECT FROM trips.deliveries WHERE subject_id = ANY (subjects)) THEN
        -- Claims lock the same rows in another order.
        PERFORM pg_advisory_xact_lock(hashtext('trips.deliveries'));
        UPDATE trips.deliveries SET payload = (
            SELECT event || jsonb_build_object('data', jsonb_build_object(
                'id', subject_id, 'version', event #> '{data,version}', 'status', event #> '{data,status}', 'erased', true))
            FROM CAST(payload AS jsonb) AS event)
        WHERE subject_id = ANY (subjects);
    END IF;
END
$$;
