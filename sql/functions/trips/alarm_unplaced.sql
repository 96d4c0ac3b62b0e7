-- What geo-svc must be asked about an alarm: the city of its sender's `position`, or else where the car of `driver_id` is.
-- NULL if there is nothing to ask. A rider is shown the answer, so it is their driver's only while the ride is on, and
-- never a courier's, who is somewhere else.
CREATE OR REPLACE FUNCTION trips.alarm_unplaced(alarm trips.alarms) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN alarm.position_source = 'sender' THEN
            CASE WHEN alarm.city IS NULL THEN jsonb_build_object('id', alarm.id, 'position', alarm.position) END
        WHEN alarm.raised_by = 'driver' THEN jsonb_build_object('id', alarm.id, 'driver_id', alarm.person_id)
        ELSE (SELECT jsonb_build_object('id', alarm.id, 'driver_id', driver_id) FROM trips.trips
              WHERE id = alarm.trip_id AND trips.has_driver(status) AND product <> 'delivery') END
$$;
