-- Brings a driver's list of stops into line with a trip that is taken, started or over for them.
CREATE OR REPLACE FUNCTION trips.stops_follow(driver text, trip trips.trips, offer trips.offers)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF trip.status = 'accepted' THEN
        UPDATE trips.drivers SET stops_version = stops_version + 1,
                                 stops = coalesce(offer.stops, trips.stops_with('[]', trip, 0, 1))
        WHERE id = driver;
    ELSE
        UPDATE trips.drivers SET stops_version = stops_version + 1,
                                 stops = trips.stops_without(stops, trip.id, trip.status = 'in_progress')
        WHERE id = driver;
    END IF;
END
$$;
