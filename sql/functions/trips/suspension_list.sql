-- A page of the suspensions, by person.
CREATE OR REPLACE FUNCTION trips.suspension_list(command jsonb) RETURNS flagfall.result LANGUAGE sql STABLE AS $$
    SELECT flagfall.page(command, 'suspensions', ARRAY(
        SELECT trips.suspension_json(suspension) FROM trips.suspensions AS suspension
        WHERE person_id > coalesce(command ->> 'after', '')
        ORDER BY person_id LIMIT (command -> 'limit')::integer + 1), 'person_id')
$$;
