-- Raises the `alarms` of geo-svc's outbox, each once however often it is collected. Returns those that were news.
-- Two copies of trip-svc may collect at once, so both lock in the order of the drivers.
CREATE OR REPLACE FUNCTION trips.alarms_collect(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    press  jsonb;
    result flagfall.result;
    raised jsonb := '[]';
BEGIN
    FOR press IN SELECT value FROM jsonb_array_elements(command -> 'alarms') ORDER BY value ->> 'driver_id' LOOP
        result := trips.alarm_raise(press || jsonb_build_object(
            'caller', jsonb_build_object('role', 'driver', 'id', press -> 'driver_id'),
            'idempotency', jsonb_build_object('key', 'tracker ' || (press ->> 'id'), 'fingerprint', '')));
        IF result.notes IS NOT NULL THEN
            raised := raised || result.body;
        END IF;
    END LOOP;
    RETURN flagfall.answer('ok', raised);
END
$$;
