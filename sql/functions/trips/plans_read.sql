-- {plans: {driver: plan}} for those of these drivers who have stops, with times in seconds from now.
CREATE OR REPLACE FUNCTION trips.plans_read(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN flagfall.answer('ok', jsonb_build_object('plans', (
        SELECT jsonb_object_agg(driver.id, (
            SELECT jsonb_build_object(
                'product', min((trip).product), 'stops_version', driver.stops_version,
                'capacity', coalesce(min(((trip).ride #> '{delivery,orders_max}')::integer),
                                     (trips.vehicle_of(driver) -> 'seats')::integer),
                'stops', jsonb_agg(jsonb_build_object(
                    'trip_id', (trip).id, 'place', stop, 'load', load,
                    'ready_s', CASE WHEN load > 0 THEN extract(epoch FROM (trip).ready_at - now()) END,
                    'due_s', extract(epoch FROM
                        CASE WHEN load > 0 THEN (trip).pickup_by ELSE (trip).dropoff_by END - now()),
                    'ride_s', ((trip).ride -> 'duration_s')::integer + ((trip).ride #> '{pool,detour_s}')::integer)
                    ORDER BY place))
            FROM trips.stops_loaded(driver.stops)))
        FROM trips.drivers AS driver
        WHERE id = ANY (ARRAY(SELECT jsonb_array_elements_text(command -> 'drivers'))) AND stops <> '[]')));
END
$$;
