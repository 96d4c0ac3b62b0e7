-- Whether a driver may be given one more offer: an exclusive one stands alone, and of the others
-- a driver holds a limited number.
CREATE OR REPLACE FUNCTION trips.driver_has_room(driver text, for_exclusive boolean)
RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT count(*) = 0 OR (count(*) < @DRIVER_OFFERS_MAX@ AND NOT for_exclusive AND NOT bool_or(exclusive))
            FROM trips.offers WHERE driver_id = driver AND status = 'pending');
END
$$;
