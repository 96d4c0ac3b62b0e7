-- How the money of these trips ended, as trip-svc takes it in. Those that are not settled are left out.
CREATE OR REPLACE FUNCTION market.settlements_json(trips uuid[]) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN to_jsonb(ARRAY(
        SELECT jsonb_build_object('trip_id', subject_id, 'refunded', refunded_amount,
                                  'paid', CASE status WHEN 'written_off' THEN 0 ELSE amount END)
        FROM unnest(trips) AS trip, market.settlement_find(trip) WHERE subject = 'trip'));
END
$$;
