-- Whether a list of stops is one ride, or shared trips of one product that never overfill the vehicle.
CREATE OR REPLACE FUNCTION trips.stops_fit(stops jsonb, driver trips.drivers) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT coalesce(
            count(DISTINCT (trip).product) = 1 AND ((min((trip).product) <> 'ride') OR count(DISTINCT (trip).id) = 1)
            AND max(aboard) <= coalesce(max(((trip).ride #> '{delivery,orders_max}')::integer),
                                        (trips.vehicle_of(driver) -> 'seats')::integer), false)
        FROM (SELECT trip, -sum(load) OVER (ORDER BY place DESC) AS aboard FROM trips.stops_loaded(stops)) AS legs);
END
$$;
