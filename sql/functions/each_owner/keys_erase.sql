-- Forgets the replies that were given to a person, and those that name them among the replies to `roles`.
CREATE OR REPLACE FUNCTION OWNER.keys_erase(person text, roles text[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    role text;
BEGIN
    DELETE FROM OWNER.idempotency_keys
    WHERE caller IN ('rider ' || person, 'driver ' || person, 'merchant ' || person, 'operator ' || person);
    FOREACH role IN ARRAY roles LOOP
        DELETE FROM OWNER.idempotency_keys
        WHERE caller > role || ' ' AND caller < role || '!' AND strpos(body::text, to_jsonb(person)::text) > 0
          AND jsonb_path_exists(
              body::jsonb, '$.** ? (@.type() == "object").keyvalue() ? (@.key like_regex "_(id|by)$" && @.value == $person)',
              jsonb_build_object('person', person));
    END LOOP;
END
$$;
