-- Whether trip-svc has any record of somebody with this id, in any role.
CREATE OR REPLACE FUNCTION trips.person_is_known(person text) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN trips.trips_of(person, flagfall.page_end('{}'), 1) <> '{}'
        OR EXISTS (SELECT FROM trips.drivers WHERE id = person)
        OR EXISTS (SELECT FROM trips.audit WHERE operator_id = person)
        OR EXISTS (SELECT FROM trips.alarms WHERE person_id = person)
        OR EXISTS (SELECT FROM trips.vouchers WHERE rider_id = person);
END
$$;
