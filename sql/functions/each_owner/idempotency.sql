-- Idempotency keys, by which a retried request gets its first answer instead of being done again. Each schema has its
-- own table of them, and `flagfall migrate` makes these functions once for each, with its name in place of OWNER.

-- Returns the first answer to the command's key, or a NULL outcome if there has been none. It locks the key to the
-- end of the transaction, so a retry that arrives meanwhile waits for that answer.
CREATE OR REPLACE FUNCTION OWNER.key_lookup(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    who   text := flagfall.key_owner(command);
    given text := command #>> '{idempotency,key}';
    first OWNER.idempotency_keys;
BEGIN
    IF given IS NULL THEN
        RETURN NULL;
    END IF;
    PERFORM pg_advisory_xact_lock(hashtext(who), hashtext(given));
    SELECT * INTO first FROM OWNER.idempotency_keys WHERE caller = who AND key = given;
    IF first.fingerprint <> command #>> '{idempotency,fingerprint}' THEN
        RETURN flagfall.answer('idempotency_mismatch');
    END IF;
    RETURN flagfall.answer(first.outcome, first.body::jsonb);
END
$$;

-- Stores a success under the command's key, in the transaction that made it, and returns the result.
CREATE OR REPLACE FUNCTION OWNER.key_store(command jsonb, result flagfall.result)
RETURNS flagfall.result LANGUAGE plpgsql AS $$
BEGIN
    IF NOT command ? 'idempotency' THEN
        RETURN result;
    END IF;
    INSERT INTO OWNER.idempotency_keys VALUES (
        flagfall.key_owner(command), command #>> '{idempotency,key}',
        command #>> '{idempotency,fingerprint}', result.outcome, result.body) ON CONFLICT DO NOTHING;
    -- A batch locks no keys, and so may have taken this one. A retry will be told so.
    IF NOT FOUND THEN
        RAISE serialization_failure;
    END IF;
    RETURN result;
END
$$;

-- Returns the body of the answer that the same request got moments ago under another key, as after a second tap, or
-- NULL. It locks the request to the end of the transaction, so a second tap that arrives meanwhile waits its turn.
CREATE OR REPLACE FUNCTION OWNER.double_tap_reply(command jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    who   text := flagfall.key_owner(command);
    given text := command #>> '{idempotency,fingerprint}';
BEGIN
    IF given IS NULL THEN
        RETURN NULL;
    END IF;
    PERFORM pg_advisory_xact_lock(hashtextextended(who || given, 0));
    RETURN (SELECT body FROM OWNER.idempotency_keys
            WHERE caller = who AND fingerprint = given AND created_at > now() - flagfall.double_tap_window()
            ORDER BY created_at DESC LIMIT 1);
END
$$;

-- Deletes some of the keys that are over a day old. Returns whether there may be more.
CREATE OR REPLACE FUNCTION OWNER.keys_forget() RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    forgotten integer;
BEGIN
    DELETE FROM OWNER.idempotency_keys WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM OWNER.idempotency_keys WHERE created_at < now() - interval '25 hours'
        ORDER BY created_at LIMIT 500 FOR UPDATE SKIP LOCKED));
    GET DIAGNOSTICS forgotten = ROW_COUNT;
    RETURN forgotten = 500;
END
$$;

-- For erasure: deletes the stored replies that were given to a person, and those to callers in `roles` that name the
-- person.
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
