-- How the money of these trips ended, as trip-svc takes it in. Those that are not settled are left out.
CREATE OR REPLACE FUNCTION market.settlements_json(trips uuid[]) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN to_jsonb(ARRAY(
        SELECT jsonb_build_object('trip_id', subject_id, 'refunded', refunded_amount,
                                  'paid', CASE status WHEN 'written_off' THEN 0 ELSE amount END,
                                  'turn', (SELECT count(*) FROM market.payments AS earlier
                                           WHERE earlier.subject_id = trip AND earlier.reason = 'paid_twice'))
        FROM unnest(trips) AS trip, market.settlement_find(trip) WHERE subject = 'trip'));
END
$$;
