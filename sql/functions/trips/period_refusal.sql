-- Why the caller cannot have this period's trips, or a NULL outcome.
CREATE OR REPLACE FUNCTION trips.period_refusal(command jsonb) RETURNS flagfall.result LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN command ? 'driver_id' AND flagfall.person_named(command, 'driver_id') IS NULL THEN flagfall.answer('not_found')
        WHEN NOT command ? 'timezone' THEN flagfall.fault('city', 'must name a city')
        WHEN (command ->> 'to')::date - (command ->> 'from')::date NOT BETWEEN 0 AND 365
        THEN flagfall.fault('to', 'must be from 0 to 365 days after `from`') END
$$;
