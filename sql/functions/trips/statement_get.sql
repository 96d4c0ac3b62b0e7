-- A driver's totals for a period, in each currency that the city had in it.
CREATE OR REPLACE FUNCTION trips.statement_get(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    hitch flagfall.result := trips.period_refusal(command);
BEGIN
    IF hitch.outcome IS NOT NULL THEN
        RETURN hitch;
    ELSIF (SELECT count(*) > 3000 FROM trips.period_trips(command, 3001)) THEN
        RETURN flagfall.refuse('limit_reached', 'The period has over 3,000 trips. Ask for a shorter one.');
    END IF;
    RETURN flagfall.answer('ok', jsonb_build_object(
        'driver_id', flagfall.person_named(command, 'driver_id'), 'city', command -> 'city', 'from', command -> 'from',
        'to', command -> 'to', 'timezone', coalesce(command -> 'timezone_name', command -> 'timezone'), 'totals', ARRAY(
        WITH ended AS (SELECT trip, ride #>> '{fare,currency}' AS currency FROM trips.period_trips(command, 3000) AS trip),
        lines AS (SELECT currency, kind, sum(amount)::bigint AS amount
                  FROM ended, trips.statement_lines(trip, true) GROUP BY 1, 2)
        SELECT jsonb_build_object(
            'currency', currency, 'completed', completed, 'canceled', canceled, 'total', total,
            'total_decimal', flagfall.as_decimal(total, currency),
            'lines', ARRAY(SELECT jsonb_build_object('kind', kind, 'amount', amount,
                                                     'decimal', flagfall.as_decimal(amount, lines.currency))
                           FROM lines WHERE lines.currency = counts.currency ORDER BY kind))
        FROM (SELECT currency, count(*) FILTER (WHERE (trip).status = 'completed') AS completed,
                     count(*) FILTER (WHERE (trip).status <> 'completed') AS canceled,
                     (SELECT coalesce(sum(amount), 0)::bigint FROM lines WHERE lines.currency = ended.currency) AS total
              FROM ended GROUP BY currency) AS counts ORDER BY currency)));
END
$$;
