-- A page of the caller's trips, newest first. It is planned afresh for the filters that are given.
CREATE OR REPLACE FUNCTION trips.trip_list(command jsonb)
RETURNS flagfall.result LANGUAGE plpgsql STABLE SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    wanted jsonb := command;
BEGIN
    IF command #>> '{caller,role}' <> 'operator' THEN
        wanted := command || jsonb_build_object((command #>> '{caller,role}') || '_id', command #> '{caller,id}');
    END IF;
    RETURN flagfall.page(command, 'trips', ARRAY(
        SELECT trips.trip_json(trip, command -> 'caller') FROM trips.trips AS trip
        WHERE (NOT wanted ? 'rider_id' OR rider_id = wanted ->> 'rider_id')
          AND (NOT wanted ? 'driver_id' OR driver_id = wanted ->> 'driver_id')
          AND (NOT wanted ? 'merchant_id' OR merchant_id = wanted ->> 'merchant_id')
          AND (NOT wanted ? 'passenger' OR (ride ? 'passenger' AND (
               lower(ride #>> '{passenger,name}') = lower(wanted ->> 'passenger')
               OR regexp_replace(ride #>> '{passenger,phone}', '\D', '', 'g')
                  = nullif(regexp_replace(wanted ->> 'passenger', '\D', '', 'g'), ''))))
          AND (NOT wanted ? 'product' OR product = wanted ->> 'product')
          AND (NOT wanted ? 'status' OR status = wanted ->> 'status')
          AND (NOT wanted ? 'city' OR city = wanted ->> 'city')
          AND (NOT (wanted -> 'stuck')::boolean OR (trips.is_under_way(status) AND trips.trip_is_stuck(trip)))
          AND (NOT wanted ? 'after' OR id < flagfall.as_id(wanted ->> 'after'))
        ORDER BY id DESC LIMIT (command -> 'limit')::integer + 1), 'id');
END
$$;
