SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA flagfall;
CREATE SCHEMA geo;
CREATE SCHEMA market;
CREATE SCHEMA trips;
CREATE TYPE flagfall.result AS (
	outcome text,
	body jsonb,
	notes jsonb
);
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE trips.events (
    trip_id uuid NOT NULL,
    version integer NOT NULL,
    at timestamp with time zone NOT NULL,
    status text NOT NULL,
    action text NOT NULL,
    actor text NOT NULL,
    actor_id text COLLATE pg_catalog."C",
    driver_id text COLLATE pg_catalog."C",
    reason text,
    match jsonb
);
CREATE TABLE trips.trips (
    id uuid NOT NULL,
    status text NOT NULL,
    version integer NOT NULL,
    rider_id text NOT NULL COLLATE pg_catalog."C",
    driver_id text COLLATE pg_catalog."C",
    vehicle jsonb,
    city text NOT NULL COLLATE pg_catalog."C",
    ride jsonb NOT NULL,
    dispatch jsonb NOT NULL,
    created_at timestamp with time zone NOT NULL,
    status_since timestamp with time zone NOT NULL,
    deadline_at timestamp with time zone,
    heard_at timestamp with time zone,
    product text DEFAULT 'ride'::text NOT NULL,
    merchant_id text COLLATE pg_catalog."C",
    ready_at timestamp with time zone,
    pickup_by timestamp with time zone,
    dropoff_by timestamp with time zone,
    code text,
    wrong_codes text[],
    voucher text COLLATE pg_catalog."C",
    billing jsonb
);
CREATE TYPE trips.verdict AS (
	result flagfall.result,
	trip trips.trips,
	event trips.events
);
CREATE FUNCTION flagfall.age_s(since timestamp with time zone) RETURNS numeric
    LANGUAGE sql
    AS $$
    SELECT greatest(0, round(extract(epoch FROM clock_timestamp() - since), 3))
$$;
CREATE FUNCTION flagfall.answer(outcome text, body jsonb DEFAULT NULL::jsonb, notes jsonb DEFAULT NULL::jsonb) RETURNS flagfall.result
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT ROW(outcome, body, notes)::flagfall.result
$$;
CREATE FUNCTION flagfall.as_code(text) RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $_$
    SELECT translate(upper($1), 'OIL -', '011')
$_$;
CREATE FUNCTION flagfall.as_decimal(amount bigint, currency text) RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT (amount * CASE
        WHEN currency IN ('BIF', 'CLP', 'DJF', 'GNF', 'ISK', 'JPY', 'KMF', 'KRW', 'PYG', 'RWF', 'UGX', 'UYI', 'VND',
                          'VUV', 'XAF', 'XOF', 'XPF') THEN 1
        WHEN currency IN ('BHD', 'IQD', 'JOD', 'KWD', 'LYD', 'OMR', 'TND') THEN 0.001
        WHEN currency IN ('CLF', 'UYW') THEN 0.0001
        ELSE 0.01 END)::text
$$;
CREATE FUNCTION flagfall.as_id(text) RETURNS uuid
    LANGUAGE sql IMMUTABLE
    AS $_$
    SELECT CASE WHEN translate($1, '123456789abcdef', '000000000000000')
                     = '00000000-0000-0000-0000-000000000000' THEN $1::uuid END
$_$;
CREATE FUNCTION flagfall.audit_begin(entry jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    made bigint;
BEGIN
    INSERT INTO trips.audit (operator_id, method, path, body, person_id, request_id)
    SELECT operator_id, method, path, body, person_id, request_id FROM jsonb_populate_record(NULL::trips.audit, entry)
    RETURNING id INTO made;
    PERFORM flagfall.commit_lazily();
    RETURN flagfall.answer('ok', to_jsonb(made));
END
$$;
CREATE FUNCTION flagfall.audit_end(reply jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    UPDATE trips.audit SET status = (reply -> 'status')::integer, code = reply ->> 'code'
    WHERE id = (reply -> 'id')::bigint AND status IS NULL;
    PERFORM flagfall.commit_lazily();
    RETURN flagfall.answer('ok');
END
$$;
CREATE FUNCTION flagfall.commit_lazily() RETURNS text
    LANGUAGE sql
    AS $$
    SELECT set_config('synchronous_commit', 'off', true)
$$;
CREATE FUNCTION flagfall.csv_text(text) RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $_$
    SELECT '"''' || replace($1, '"', '""') || '"'
$_$;
CREATE FUNCTION flagfall.event_publish(type text, data jsonb) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    subject text := split_part(type, '.', 1);
    name    text := concat_ws('_', subject, data ->> 'id', data ->> 'version');
    payload text := jsonb_build_object('id', name, 'type', type, 'timestamp', flagfall.rfc3339(now()), 'data', data);
BEGIN
    INSERT INTO trips.deliveries (sink_id, event_id, subject_id, type, payload)
    SELECT id, name, (data ->> 'id')::uuid, type, payload
    FROM trips.sinks WHERE events = '{}' OR subject = ANY (events);
END
$$;
CREATE FUNCTION flagfall.events_redact(subjects uuid[]) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    IF EXISTS (SELECT FROM trips.deliveries WHERE subject_id = ANY (subjects)) THEN
        -- Claims lock the same rows in another order.
        PERFORM pg_advisory_xact_lock(hashtext('trips.deliveries'));
        UPDATE trips.deliveries SET payload = (
            SELECT event || jsonb_build_object('data', jsonb_build_object(
                'id', subject_id, 'version', event #> '{data,version}', 'status', event #> '{data,status}', 'erased', true))
            FROM CAST(payload AS jsonb) AS event)
        WHERE subject_id = ANY (subjects);
    END IF;
END
$$;
CREATE FUNCTION flagfall.fault(field text, message text) RETURNS flagfall.result
    LANGUAGE sql STABLE
    AS $$
    SELECT flagfall.answer('invalid_input', jsonb_build_object('field', field, 'message', message))
$$;
CREATE FUNCTION flagfall.has_sinks() RETURNS boolean
    LANGUAGE plpgsql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    RETURN EXISTS (SELECT FROM trips.sinks);
END
$$;
CREATE FUNCTION flagfall.key_owner(command jsonb) RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT (command #>> '{caller,role}') || ' ' || (command #>> '{caller,id}')
$$;
CREATE FUNCTION flagfall.new_id() RETURNS uuid
    LANGUAGE plpgsql
    AS $$
DECLARE
    now_us bigint := extract(epoch FROM clock_timestamp()) * 1000000;
BEGIN
    RETURN lpad(to_hex(now_us / 1000), 12, '0') || '7' || lpad(to_hex(now_us % 1000 * 4), 3, '0')
        || right(replace(gen_random_uuid()::text, '-', ''), 16);
END
$$;
CREATE FUNCTION flagfall.page(command jsonb, name text, items jsonb[], cursor_key text) RETURNS flagfall.result
    LANGUAGE sql STABLE
    AS $$
    SELECT flagfall.answer('ok', jsonb_build_object(
        name, to_jsonb(items[:size]),
        'next', CASE WHEN cardinality(items) > size THEN items[size] ->> cursor_key END))
    FROM CAST(command -> 'limit' AS integer) AS size
$$;
CREATE FUNCTION flagfall.page_end(command jsonb) RETURNS uuid
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT coalesce(flagfall.as_id(command ->> 'after'), 'ffffffff-ffff-ffff-ffff-ffffffffffff')
$$;
CREATE FUNCTION flagfall.person_named(command jsonb, field text) RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT CASE WHEN command #>> '{caller,role}' = 'operator' THEN command ->> field
                WHEN command ->> field IN ('me', command #>> '{caller,id}') THEN command #>> '{caller,id}' END
$$;
CREATE FUNCTION flagfall.refuse(code text, detail text) RETURNS flagfall.result
    LANGUAGE sql STABLE
    AS $$
    SELECT flagfall.answer(code, jsonb_build_object('detail', detail))
$$;
CREATE FUNCTION flagfall.renamed(id text, person text, alias text) RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT CASE WHEN id = person THEN alias ELSE id END
$$;
CREATE FUNCTION flagfall.rfc3339(timestamp with time zone) RETURNS text
    LANGUAGE sql STABLE
    AS $_$
    SELECT to_char($1 AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')
$_$;
CREATE FUNCTION flagfall.schema_version(jsonb) RETURNS flagfall.result
    LANGUAGE sql STABLE
    AS $$
    SELECT flagfall.answer('ok', jsonb_build_object(
        'migrations', (SELECT count(*) FROM flagfall.migrations),
        'functions', (SELECT digest FROM flagfall.functions)))
$$;
CREATE FUNCTION flagfall.seconds(jsonb) RETURNS interval
    LANGUAGE sql IMMUTABLE
    AS $_$
    SELECT make_interval(secs => $1::float8)
$_$;
CREATE FUNCTION flagfall.suspended_people(known jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    revision text := (SELECT concat(count(*), ':', sum(hashint8extended(serial, 0))) FROM trips.suspensions);
BEGIN
    IF revision = known ->> 'revision' THEN
        RETURN flagfall.answer('ok');
    END IF;
    RETURN flagfall.answer('ok', jsonb_build_object(
        'revision', revision,
        'people', (SELECT coalesce(jsonb_object_agg(person_id, true), '{}') FROM trips.suspensions)));
END
$$;
CREATE FUNCTION geo.city_delete(city jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
BEGIN
    DELETE FROM geo.cities WHERE id = city ->> 'id';
    RETURN flagfall.answer(CASE WHEN FOUND THEN 'ok' ELSE 'not_found' END);
END
$$;
CREATE FUNCTION geo.city_next_change(known jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    change jsonb;
BEGIN
    SELECT jsonb_build_object('id', id, 'revision', revision, 'settings', settings, 'shape', encode(shape, 'base64'))
    INTO change FROM geo.cities WHERE revision > coalesce((known -> id)::bigint, 0) LIMIT 1;
    IF NOT FOUND THEN
        SELECT jsonb_build_object('id', key, 'revision', value) INTO change FROM jsonb_each(known)
        WHERE NOT EXISTS (SELECT FROM geo.cities WHERE id = key) LIMIT 1;
    END IF;
    RETURN flagfall.answer(CASE WHEN FOUND THEN 'ok' ELSE 'not_found' END, change);
END
$$;
CREATE FUNCTION geo.city_put(city jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    city_id   text := city -> 'settings' ->> 'id';
    new_shape bytea := decode(city ->> 'shape', 'base64');
BEGIN
    -- One writer at a time, so that revisions rise in the order of commits.
    LOCK geo.cities IN SHARE ROW EXCLUSIVE MODE;
    UPDATE geo.cities
    SET revision = nextval('geo.revisions'), settings = city -> 'settings', shape = coalesce(new_shape, shape)
    WHERE id = city_id;
    IF FOUND THEN
        RETURN flagfall.answer('ok');
    ELSIF new_shape IS NULL THEN
        RETURN flagfall.fault('boundary', 'is required for a new city');
    ELSIF (SELECT count(*) FROM geo.cities) >= 2000 THEN
        RETURN flagfall.refuse('limit_reached', 'There may be at most 2000 cities.');
    END IF;
    INSERT INTO geo.cities VALUES (city_id, nextval('geo.revisions'), city -> 'settings', new_shape);
    RETURN flagfall.answer('created');
END
$$;
CREATE FUNCTION geo.city_timezone(command jsonb) RETURNS flagfall.result
    LANGUAGE sql STABLE
    AS $$
    SELECT flagfall.answer('ok', coalesce(
        (SELECT jsonb_build_object('timezone', settings -> 'timezone') FROM geo.cities WHERE id = command ->> 'city'), '{}'))
$$;
CREATE FUNCTION geo.key_lookup(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    who   text := flagfall.key_owner(command);
    given text := command #>> '{idempotency,key}';
    first geo.idempotency_keys;
BEGIN
    IF given IS NULL THEN
        RETURN NULL;
    END IF;
    PERFORM pg_advisory_xact_lock(hashtext(who), hashtext(given));
    SELECT * INTO first FROM geo.idempotency_keys WHERE caller = who AND key = given;
    IF first.fingerprint <> command #>> '{idempotency,fingerprint}' THEN
        RETURN flagfall.answer('idempotency_mismatch');
    END IF;
    RETURN flagfall.answer(first.outcome, first.body::jsonb);
END
$$;
CREATE FUNCTION geo.key_store(command jsonb, result flagfall.result) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF NOT command ? 'idempotency' THEN
        RETURN result;
    END IF;
    INSERT INTO geo.idempotency_keys VALUES (
        flagfall.key_owner(command), command #>> '{idempotency,key}',
        command #>> '{idempotency,fingerprint}', result.outcome, result.body) ON CONFLICT DO NOTHING;
    -- A batch locks no keys, and so may have taken this one. A retry will be told so.
    IF NOT FOUND THEN
        RAISE serialization_failure;
    END IF;
    RETURN result;
END
$$;
CREATE FUNCTION geo.keys_erase(person text, roles text[]) RETURNS void
    LANGUAGE plpgsql
    AS $_$
DECLARE
    role text;
BEGIN
    DELETE FROM geo.idempotency_keys
    WHERE caller IN ('rider ' || person, 'driver ' || person, 'merchant ' || person, 'operator ' || person);
    FOREACH role IN ARRAY roles LOOP
        DELETE FROM geo.idempotency_keys
        WHERE caller > role || ' ' AND caller < role || '!' AND strpos(body::text, to_jsonb(person)::text) > 0
          AND jsonb_path_exists(
              body::jsonb, '$.** ? (@.type() == "object").keyvalue() ? (@.key like_regex "_(id|by)$" && @.value == $person)',
              jsonb_build_object('person', person));
    END LOOP;
END
$_$;
CREATE FUNCTION geo.keys_forget() RETURNS boolean
    LANGUAGE plpgsql
    AS $$
DECLARE
    forgotten integer;
BEGIN
    DELETE FROM geo.idempotency_keys WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM geo.idempotency_keys WHERE created_at < now() - interval '25 hours'
        ORDER BY created_at LIMIT 500 FOR UPDATE SKIP LOCKED));
    GET DIAGNOSTICS forgotten = ROW_COUNT;
    RETURN forgotten = 500;
END
$$;
CREATE FUNCTION geo.person_erase(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    person text := command ->> 'person_id';
    span   record;
BEGIN
    DELETE FROM geo.trails WHERE driver_id = person;
    FOR span IN SELECT * FROM jsonb_to_recordset(command -> 'spans') AS (driver_id text, since timestamptz, till timestamptz)
    LOOP
        -- These are the parts that geo.trail_read would look in.
        UPDATE geo.trails SET fixes = (SELECT coalesce(string_agg(packed, ''), '') FROM geo.trail_fixes(fixes)
                                       WHERE at NOT BETWEEN span.since AND span.till)
        WHERE driver_id = span.driver_id
          AND stored_at BETWEEN span.since - interval '5 minutes' AND span.till + interval '1 hour'
          AND EXISTS (SELECT FROM geo.trail_fixes(fixes) WHERE at BETWEEN span.since AND span.till);
    END LOOP;
    DELETE FROM geo.trackers WHERE driver_id = person;
    PERFORM geo.keys_erase(person, '{operator}');
    RETURN geo.queues_change(jsonb_build_object('turns', jsonb_build_object(person, 'infinity')));
END
$$;
CREATE FUNCTION geo.person_export(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql STABLE
    AS $_$
DECLARE
    person text := command ->> 'person_id';
    since  timestamptz := 'epoch'::timestamptz
        + coalesce(substring(command ->> 'after' FROM '^[0-9]{1,16}$'), '0')::bigint * interval '1 microsecond';
    items  jsonb[] := '{}';
    size   integer;
BEGIN
    IF command ->> 'part' = 'trails' THEN
        -- A page ends early once it has 2,000 fixes.
        SELECT count(*) INTO size FROM (
            SELECT sum(length(fixes)) OVER (ORDER BY stored_at) - length(fixes) AS bytes_before FROM geo.trails
            WHERE driver_id = person AND stored_at > since ORDER BY stored_at LIMIT (command -> 'limit')::integer) AS parts
        WHERE bytes_before < 2000 * 18;
        RETURN flagfall.page(jsonb_build_object('limit', size), 'items', ARRAY(
            SELECT jsonb_build_object('id', (extract(epoch FROM stored_at) * 1000000)::bigint::text, 'fixes', ARRAY(
                SELECT jsonb_build_object('at', flagfall.rfc3339(at), 'lat', lat, 'lon', lon) FROM geo.trail_fixes(fixes)))
            FROM geo.trails WHERE driver_id = person AND stored_at > since
            ORDER BY stored_at LIMIT size + 1), 'id');
    ELSIF command ->> 'part' = 'queues' THEN
        items := ARRAY(SELECT jsonb_build_object('city', city, 'zone', zone, 'joined_at', flagfall.rfc3339(joined_at))
                       FROM geo.queue_entries WHERE driver_id = person);
    ELSE
        RETURN flagfall.page(command, 'items', ARRAY(
            SELECT geo.tracker_json(tracker) FROM geo.trackers AS tracker
            WHERE driver_id = person AND id < flagfall.page_end(command)
            ORDER BY id DESC LIMIT (command -> 'limit')::integer + 1), 'id');
    END IF;
    RETURN flagfall.answer('ok', jsonb_build_object('items', items, 'next', NULL));
END
$_$;
CREATE FUNCTION geo.queues_change(changes jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('geo.zones'));
    WITH joined AS (
        INSERT INTO geo.queue_entries
        SELECT given.city, zone, driver_id, to_timestamp(at)
        FROM jsonb_to_recordset(changes -> 'joins') AS given (city text, zone text, driver_id text, at float8)
        JOIN geo.zones ON zones.city = given.city AND id = zone AND queue_version IS NOT NULL
        ON CONFLICT DO NOTHING RETURNING city, zone
    ), gone AS (
        DELETE FROM geo.queue_entries AS entry USING (
            SELECT city, zone, driver_id, to_timestamp(at) AS at
            FROM jsonb_to_recordset(changes -> 'leaves') AS (city text, zone text, driver_id text, at float8)
            UNION ALL SELECT NULL, NULL, key, value::timestamptz FROM jsonb_each_text(changes -> 'turns')) AS given
        WHERE entry.driver_id = given.driver_id AND joined_at <= at
          AND (given.city IS NULL OR (entry.city, entry.zone) = (given.city, given.zone))
        RETURNING entry.city, entry.zone)
    UPDATE geo.zones SET queue_version = nextval('geo.revisions')
    WHERE (city, id) IN (SELECT * FROM joined UNION SELECT * FROM gone);
    RETURN flagfall.answer('ok');
END
$$;
CREATE FUNCTION geo.queues_read(known jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN flagfall.answer('ok', (
        SELECT jsonb_object_agg(name, jsonb_build_object('version', queue_version, 'drivers', ARRAY(
            SELECT driver_id FROM geo.queue_entries WHERE city = stale.city AND zone = stale.id
            ORDER BY joined_at, driver_id)))
        FROM (SELECT name, city, id, queue_version FROM jsonb_each(known) AS given (name, version)
              JOIN geo.zones ON city = split_part(name, '/', 1) AND id = split_part(name, '/', 2)
              WHERE queue_version > version::bigint ORDER BY version::bigint LIMIT 10) AS stale));
END
$$;
CREATE FUNCTION geo.tracker_create(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    first   flagfall.result := geo.key_lookup(command);
    tracker geo.trackers;
BEGIN
    IF first.outcome IS NOT NULL THEN
        RETURN first;
    END IF;
    PERFORM pg_advisory_xact_lock(hashtext('geo.trackers'));
    IF (SELECT count(*) FROM geo.trackers) >= 20000 THEN
        RETURN flagfall.refuse('limit_reached', 'There may be at most 20000 trackers.');
    END IF;
    INSERT INTO geo.trackers VALUES (flagfall.new_id(), command ->> 'driver_id', command ->> 'digest', now())
    RETURNING * INTO tracker;
    RETURN geo.key_store(command, flagfall.answer('created', jsonb_build_object(
        'tracker', geo.tracker_json(tracker), 'nonce', command -> 'nonce', 'digest', tracker.digest)));
END
$$;
CREATE FUNCTION geo.tracker_delete(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    tracker geo.trackers;
BEGIN
    DELETE FROM geo.trackers WHERE id = flagfall.as_id(command ->> 'id') RETURNING * INTO tracker;
    IF NOT FOUND THEN
        RETURN flagfall.refuse('not_found', 'There is no such tracker.');
    END IF;
    RETURN flagfall.answer('ok', geo.tracker_json(tracker));
END
$$;
CREATE TABLE geo.trackers (
    id uuid NOT NULL,
    driver_id text NOT NULL COLLATE pg_catalog."C",
    digest text NOT NULL COLLATE pg_catalog."C",
    created_at timestamp with time zone NOT NULL
);
CREATE FUNCTION geo.tracker_json(tracker geo.trackers) RETURNS jsonb
    LANGUAGE sql STABLE
    AS $$
    SELECT jsonb_build_object(
        'id', tracker.id, 'driver_id', tracker.driver_id, 'created_at', flagfall.rfc3339(tracker.created_at))
$$;
CREATE FUNCTION geo.tracker_list(command jsonb) RETURNS flagfall.result
    LANGUAGE sql STABLE
    AS $$
    SELECT flagfall.page(command, 'trackers', ARRAY(
        SELECT geo.tracker_json(tracker) FROM geo.trackers AS tracker
        WHERE id < flagfall.page_end(command) AND driver_id = coalesce(command ->> 'driver_id', driver_id)
        ORDER BY id DESC LIMIT (command -> 'limit')::integer + 1), 'id')
$$;
CREATE FUNCTION geo.trackers_read(known jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM geo.keys_forget();
    RETURN (
        SELECT flagfall.answer('ok', jsonb_build_object(
            'revision', revision,
            'drivers', CASE WHEN revision IS DISTINCT FROM known ->> 'revision'
                            THEN (SELECT coalesce(jsonb_object_agg(digest, driver_id), '{}') FROM geo.trackers) END))
        FROM (SELECT concat(count(*), ':', sum(uuid_hash_extended(id, 0))) AS revision FROM geo.trackers) AS summed);
END
$$;
CREATE FUNCTION geo.trail_fixes(fixes bytea) RETURNS TABLE(packed bytea, at timestamp with time zone, lat numeric, lon numeric)
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT fix, to_timestamp(geo.unpacked(fix, 0, 6) / 1000.0),
           geo.unpacked(fix, 6, 4) * 0.0000001, geo.unpacked(fix, 10, 4) * 0.0000001
    FROM generate_series(1, length(fixes), 18) AS start, substr(fixes, start, 18) AS fix
$$;
CREATE FUNCTION geo.trail_read(span jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN flagfall.answer('ok', jsonb_build_object('fixes', (
        SELECT encode(string_agg(fixes, ''), 'base64') FROM (
            SELECT fixes, sum(length(fixes)) OVER (ORDER BY stored_at ROWS UNBOUNDED PRECEDING) AS bytes FROM geo.trails
            WHERE driver_id = span ->> 'driver_id'
              AND stored_at BETWEEN (span ->> 'from')::timestamptz - interval '5 minutes'
                                AND (span ->> 'to')::timestamptz + interval '1 hour') AS parts
        WHERE bytes <= (span -> 'bytes_max')::integer)));
END
$$;
CREATE FUNCTION geo.trails_append(parts jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM flagfall.commit_lazily();
    INSERT INTO geo.trails SELECT now(), key, decode(value, 'base64') FROM jsonb_each_text(parts);
    RETURN flagfall.answer('ok');
END
$$;
CREATE FUNCTION geo.trails_rotate(retention jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET lock_timeout TO '200ms'
    AS $_$
DECLARE
    day  date;
    name text;
BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('geo.trails'));
    FOR day IN SELECT current_date + ahead FROM generate_series(0, 7) AS ahead LOOP
        name := 'trails_' || to_char(day, 'YYYYMMDD');
        CONTINUE WHEN to_regclass('geo.' || name) IS NOT NULL;
        EXECUTE format('CREATE TABLE geo.%1$I (LIKE geo.trails);
                        ALTER TABLE geo.trails ATTACH PARTITION geo.%1$I FOR VALUES FROM (%2$L) TO (%3$L)',
                       name, day::timestamptz, (day + 1)::timestamptz);
    END LOOP;
    BEGIN
        FOR name IN SELECT relname FROM pg_inherits JOIN pg_class ON oid = inhrelid
                    WHERE inhparent = 'geo.trails'::regclass
                      AND relname < 'trails_' || to_char(current_date - greatest(1, (retention -> 'days')::integer),
                                                         'YYYYMMDD') LOOP
            EXECUTE format('DROP TABLE geo.%I', name);
        END LOOP;
    EXCEPTION WHEN lock_not_available THEN
        NULL;
    END;
    RETURN flagfall.answer('ok');
END
$_$;
CREATE FUNCTION geo.unpacked(bytes bytea, start integer, size integer) RETURNS bigint
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT (get_byte(bytes, start)::bigint | (get_byte(bytes, start + 1)::bigint << 8)
            | (get_byte(bytes, start + 2)::bigint << 16) | (get_byte(bytes, start + 3)::bigint << 24)
            | (get_byte(bytes, start + size - 2)::bigint << 32) | (get_byte(bytes, start + size - 1)::bigint << 40))
           << (64 - 8 * size) >> (64 - 8 * size)
$$;
CREATE FUNCTION geo.zone_delete(zone jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM geo.zones_changed(zone ->> 'id');
    DELETE FROM geo.zones WHERE city = zone ->> 'id' AND id = zone ->> 'zone';
    RETURN flagfall.answer(CASE WHEN FOUND THEN 'ok' ELSE 'not_found' END);
END
$$;
CREATE FUNCTION geo.zone_next_change(known jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    behind record;
    zone   geo.zones;
BEGIN
    SELECT id, zones_revision INTO behind FROM geo.cities WHERE zones_revision > (known -> id)::bigint LIMIT 1;
    IF NOT FOUND THEN
        RETURN flagfall.answer('not_found');
    END IF;
    SELECT * INTO zone FROM geo.zones WHERE city = behind.id AND revision > (known -> city)::bigint
    ORDER BY revision LIMIT 1;
    RETURN flagfall.answer('ok', jsonb_strip_nulls(jsonb_build_object(
        'city', behind.id, 'revision', coalesce(zone.revision, behind.zones_revision),
        'ids', (SELECT jsonb_object_agg(id, true) FROM geo.zones WHERE city = behind.id),
        'settings', zone.settings, 'shape', encode(zone.shape, 'base64'))));
END
$$;
CREATE FUNCTION geo.zone_put(zone jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    given  geo.zones := ROW(zone #>> '{settings,city}', zone #>> '{settings,id}', NULL, NULL, zone -> 'settings',
                            decode(zone ->> 'shape', 'base64'));
    other  text := zone #>> '{settings,flat_fare_zone}';
    stored geo.zones;
BEGIN
    given.revision := geo.zones_changed(given.city);
    IF given.revision IS NULL THEN
        RETURN flagfall.refuse('not_found', 'There is no such city.');
    END IF;
    SELECT * INTO stored FROM geo.zones WHERE city = given.city AND id = given.id;
    given.shape := coalesce(given.shape, stored.shape);
    given.queue_version := CASE WHEN given.settings ->> 'kind' IN ('airport', 'rank') THEN given.revision END;
    IF given.shape IS NULL THEN
        RETURN flagfall.fault('boundary', 'is required for a new zone');
    ELSIF other <> given.id AND other IS DISTINCT FROM stored.settings ->> 'flat_fare_zone'
      AND NOT EXISTS (SELECT FROM geo.zones WHERE city = given.city AND id = other) THEN
        RETURN flagfall.fault('flat_fare_zone', 'must name a zone of this city');
    ELSIF stored.id IS NULL AND (SELECT count(*) >= 10000 OR count(*) FILTER (WHERE city = given.city) >= 500
                                 FROM geo.zones) THEN
        RETURN flagfall.refuse('limit_reached', 'There may be 500 zones in a city, and 10000 in all.');
    END IF;
    INSERT INTO geo.zones SELECT given.* ON CONFLICT (city, id) DO UPDATE
    SET (revision, queue_version, settings, shape) = (given.revision, given.queue_version, given.settings, given.shape);
    DELETE FROM geo.queue_entries AS entry
    WHERE given.queue_version IS NULL AND entry.city = given.city AND entry.zone = given.id;
    RETURN flagfall.answer(CASE WHEN stored.id IS NULL THEN 'created' ELSE 'ok' END);
END
$$;
CREATE FUNCTION geo.zones_changed(city text) RETURNS bigint
    LANGUAGE sql
    AS $$
    SELECT pg_advisory_xact_lock(hashtext('geo.zones'));
    UPDATE geo.cities SET zones_revision = nextval('geo.revisions') WHERE id = city RETURNING zones_revision
$$;
CREATE FUNCTION market.auction_announce() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF flagfall.has_sinks() THEN
        PERFORM flagfall.event_publish(
            'auction.' || CASE WHEN NEW.bid_count > OLD.bid_count THEN 'bid'
                               WHEN NEW.status <> OLD.status OR NEW.version = 1 THEN NEW.status ELSE 'updated' END,
            market.auction_json(NEW) || jsonb_build_object(
                'leader_id', NEW.leader_id,
                'outbid_id', CASE WHEN NEW.bid_count > OLD.bid_count THEN nullif(OLD.leader_id, NEW.leader_id) END));
    END IF;
    RETURN NULL;
END
$$;
CREATE FUNCTION market.auction_award(lot uuid) RETURNS jsonb
    LANGUAGE plpgsql
    AS $$
DECLARE
    auction market.auctions;
    bid     market.bids;
BEGIN
    SELECT * INTO auction FROM market.auctions WHERE id = lot;
    SELECT * INTO bid FROM market.bids
    WHERE auction_id = lot AND NOT EXISTS (SELECT FROM market.orders WHERE auction_id = lot AND buyer_id = bidder_id)
    ORDER BY number DESC LIMIT 1;
    auction.status := 'closed';
    auction.winner_id := NULL;
    IF bid.amount >= auction.reserve THEN
        auction.winner_id := bid.bidder_id;
        auction.price := bid.amount;
        INSERT INTO market.orders VALUES (
            flagfall.new_id(), NULL, lot, now(), now() + make_interval(secs => auction.hold_s), bid.amount, 0, 0, 1, 1,
            'held', bid.bidder_id, NULL, auction.currency);
    END IF;
    RETURN market.auction_json(market.auction_save(auction));
END
$$;
CREATE FUNCTION market.auction_cancel(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    first   flagfall.result := market.key_lookup(command);
    auction market.auctions;
BEGIN
    IF first.outcome IS NOT NULL THEN
        RETURN first;
    END IF;
    SELECT * INTO auction FROM market.auctions WHERE id = flagfall.as_id(command ->> 'id') FOR NO KEY UPDATE;
    IF NOT FOUND OR NOT market.auction_is_of(auction, command -> 'caller') THEN
        RETURN flagfall.answer('not_found');
    ELSIF market.auction_is_over(auction) THEN
        RETURN flagfall.answer('auction_closed');
    ELSIF auction.bid_count > 0 AND command #>> '{caller,role}' <> 'operator' THEN
        RETURN flagfall.refuse('wrong_status', 'Only an operator can cancel an auction that has bids.');
    END IF;
    auction.status := 'canceled';
    auction := market.auction_save(auction);
    RETURN market.key_store(command, flagfall.answer('ok', market.auction_json_for(auction, command -> 'caller'),
                                                     jsonb_build_object('item', market.auction_json(auction))));
END
$$;
CREATE FUNCTION market.auction_create(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    first   flagfall.result := market.key_lookup(command);
    auction market.auctions := jsonb_populate_record(
        NULL::market.auctions, command || '{"version": 0, "status": "scheduled", "bid_count": 0}');
BEGIN
    auction.opens_at := coalesce(auction.opens_at, now());
    IF first.outcome IS NOT NULL THEN
        RETURN first;
    ELSIF auction.closes_at <= greatest(now(), auction.opens_at) THEN
        RETURN flagfall.fault('closes_at', 'must be in the future, and after opens_at');
    ELSIF command #>> '{caller,role}' = 'merchant' THEN
        auction.merchant_id := command #>> '{caller,id}';
        IF (SELECT count(*) >= 1000 FROM market.auctions
            WHERE merchant_id = auction.merchant_id AND status IN ('scheduled', 'open')) THEN
            RETURN flagfall.refuse('limit_reached', 'The merchant has 1000 auctions under way.');
        END IF;
    END IF;
    auction.id := flagfall.new_id();
    auction.price := auction.opening_price;
    INSERT INTO market.auctions SELECT auction.*;
    auction := market.auction_save(auction);
    RETURN market.key_store(command, flagfall.answer('created', market.auction_json_for(auction, command -> 'caller'),
                                                     jsonb_build_object('item', market.auction_json(auction))));
END
$$;
CREATE FUNCTION market.auction_edit(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    auction market.auctions;
    edited  market.auctions;
BEGIN
    SELECT * INTO auction FROM market.auctions WHERE id = flagfall.as_id(command ->> 'id') FOR NO KEY UPDATE;
    IF NOT FOUND THEN
        RETURN flagfall.answer('not_found');
    ELSIF market.auction_is_over(auction) THEN
        RETURN flagfall.answer('auction_closed');
    END IF;
    edited := jsonb_populate_record(auction, jsonb_strip_nulls(command));
    edited.closes_at := greatest(edited.closes_at, clock_timestamp());
    IF edited.closes_at <= edited.opens_at THEN
        RETURN flagfall.fault('closes_at', 'must be after opens_at');
    ELSIF auction.bid_count > 0 AND edited.opens_at > auction.opens_at + interval '1 ms' THEN
        RETURN flagfall.refuse('wrong_status', 'The start cannot be put off once there are bids.');
    END IF;
    auction := market.auction_save(edited);
    RETURN flagfall.answer('ok', market.auction_json_for(auction, command -> 'caller'),
                           jsonb_build_object('item', market.auction_json(auction)));
END
$$;
CREATE FUNCTION market.auction_get(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    auction market.auctions;
BEGIN
    SELECT * INTO auction FROM market.auctions WHERE id = flagfall.as_id(command ->> 'id');
    RETURN CASE WHEN FOUND THEN flagfall.answer('ok', market.auction_json_for(auction, command -> 'caller'))
                ELSE flagfall.answer('not_found') END;
END
$$;
CREATE TABLE market.auctions (
    id uuid NOT NULL,
    version bigint NOT NULL,
    status text NOT NULL,
    merchant_id text COLLATE pg_catalog."C",
    title text NOT NULL,
    currency text NOT NULL,
    opening_price bigint NOT NULL,
    increment bigint NOT NULL,
    reserve bigint NOT NULL,
    extend_s integer NOT NULL,
    hold_s integer NOT NULL,
    opens_at timestamp with time zone NOT NULL,
    closes_at timestamp with time zone NOT NULL,
    bid_count integer NOT NULL,
    price bigint NOT NULL,
    leader_id text COLLATE pg_catalog."C",
    winner_id text COLLATE pg_catalog."C",
    CONSTRAINT auctions_status_check CHECK ((status = ANY (ARRAY['scheduled'::text, 'open'::text, 'closed'::text, 'canceled'::text])))
)
WITH (fillfactor='20');
CREATE FUNCTION market.auction_is_of(auction market.auctions, caller jsonb) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT coalesce(caller ->> 'role' = 'operator'
                    OR (caller ->> 'role' = 'merchant' AND caller ->> 'id' = auction.merchant_id), false)
$$;
CREATE FUNCTION market.auction_is_over(auction market.auctions) RETURNS boolean
    LANGUAGE sql
    AS $$
    SELECT auction.status IN ('closed', 'canceled') OR clock_timestamp() >= auction.closes_at
$$;
CREATE FUNCTION market.auction_json(auction market.auctions) RETURNS jsonb
    LANGUAGE sql STABLE
    AS $$
    SELECT to_jsonb(auction) - '{reserve, leader_id}'::text[] || jsonb_build_object(
        'opens_at', flagfall.rfc3339(auction.opens_at), 'closes_at', flagfall.rfc3339(auction.closes_at),
        'minimum_bid', market.minimum_bid(auction),
        'reserve_met', auction.bid_count > 0 AND auction.price >= auction.reserve)
$$;
CREATE FUNCTION market.auction_json_for(auction market.auctions, caller jsonb) RETURNS jsonb
    LANGUAGE sql STABLE
    AS $$
    SELECT market.auction_json(auction) || CASE WHEN market.auction_is_of(auction, caller)
                                                THEN jsonb_build_object('reserve', auction.reserve) ELSE '{}' END
$$;
CREATE FUNCTION market.auction_list(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_custom_plan'
    AS $$
BEGIN
    RETURN flagfall.page(command, 'auctions', ARRAY(
        SELECT market.auction_json_for(auction, command -> 'caller') FROM market.auctions AS auction
        WHERE id < flagfall.page_end(command) AND (NOT command ? 'status' OR status = command ->> 'status')
          AND (NOT command ? 'merchant_id' OR merchant_id = command ->> 'merchant_id')
        ORDER BY id DESC LIMIT (command -> 'limit')::integer + 1), 'id');
END
$$;
CREATE FUNCTION market.auction_news(auction market.auctions, bidders jsonb) RETURNS jsonb
    LANGUAGE sql STABLE
    AS $$
    SELECT jsonb_build_object(
        'text', market.auction_json(auction)::text, 'version', auction.version, 'bid_count', auction.bid_count,
        'price', auction.price, 'leader_id', auction.leader_id, 'over', auction.status IN ('closed', 'canceled'),
        'bidders', bidders)
$$;
CREATE FUNCTION market.auction_save(given market.auctions) RETURNS market.auctions
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF given.status IN ('scheduled', 'open') THEN
        given.status := CASE WHEN clock_timestamp() < given.opens_at THEN 'scheduled' ELSE 'open' END;
    END IF;
    UPDATE market.auctions
    SET (version, status, title, extend_s, opens_at, closes_at, bid_count, price, leader_id, winner_id)
      = (version + 1, given.status, given.title, given.extend_s, given.opens_at, given.closes_at, given.bid_count,
         given.price, given.leader_id, given.winner_id)
    WHERE id = given.id RETURNING * INTO STRICT given;
    RETURN given;
END
$$;
CREATE FUNCTION market.auction_watch(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    auction market.auctions;
BEGIN
    SELECT * INTO auction FROM market.auctions WHERE id = flagfall.as_id(command ->> 'id');
    IF NOT FOUND THEN
        RETURN flagfall.answer('not_found');
    END IF;
    RETURN flagfall.answer('ok', market.auction_news(auction, (
        SELECT jsonb_build_object(bidder_id, number) FROM market.bids
        WHERE bidder_id = command #>> '{caller,id}' AND auction_id = auction.id ORDER BY number DESC LIMIT 1)));
END
$$;
CREATE FUNCTION market.auctions_fire(jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    auction market.auctions;
BEGIN
    SELECT * INTO auction FROM market.auctions
    WHERE status IN ('scheduled', 'open') AND CASE status WHEN 'open' THEN closes_at ELSE opens_at END <= now()
    ORDER BY CASE status WHEN 'open' THEN closes_at ELSE opens_at END LIMIT 1 FOR NO KEY UPDATE;
    IF NOT FOUND THEN
        RETURN flagfall.answer('not_found');
    END IF;
    RETURN flagfall.answer('ok', NULL, jsonb_build_object('item', CASE
        WHEN auction.closes_at <= now() THEN market.auction_award(auction.id)
        ELSE market.auction_json(market.auction_save(auction)) END));
END
$$;
CREATE FUNCTION market.auctions_news(known jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN flagfall.answer('ok', (
        SELECT jsonb_object_agg(id, market.auction_news(auction, (
            SELECT jsonb_object_agg(bidder_id, number ORDER BY number) FROM market.bids
            WHERE auction_id = auction.id AND number > (seen -> 'bid_count')::integer)))
        FROM jsonb_each(known) AS given (name, seen) JOIN market.auctions AS auction ON id = flagfall.as_id(name)
        WHERE version > (seen -> 'version')::bigint));
END
$$;
CREATE FUNCTION market.batch_answer(batch jsonb, outcomes text[], bodies text[], made text[], notes jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    is_new boolean[] := array_fill(false, ARRAY[cardinality(outcomes)]);
    used   integer := 0;
BEGIN
    FOR place IN 1 .. cardinality(outcomes) LOOP
        CONTINUE WHEN outcomes[place] NOT IN ('created', 'accepted') OR bodies[place] IS NOT NULL;
        used := used + 1;
        bodies[place] := made[used];
        is_new[place] := true;
    END LOOP;
    IF batch ? 'keys' AND used > 0 THEN
        INSERT INTO market.idempotency_keys (caller, key, fingerprint, outcome, body)
        SELECT 'rider ' || caller COLLATE "C", key COLLATE "C", fingerprint, outcome, body
        FROM ROWS FROM (jsonb_array_elements_text(batch -> 'callers'), jsonb_array_elements_text(batch -> 'keys'),
                        jsonb_array_elements_text(batch -> 'fingerprints'), unnest(outcomes), unnest(bodies),
                        unnest(is_new)) AS given (caller, key, fingerprint, outcome, body, is_kept)
        WHERE is_kept AND key IS NOT NULL ORDER BY 1, 2;
    END IF;
    RETURN flagfall.answer('ok', jsonb_build_array(outcomes, bodies), notes);
END
$$;
CREATE FUNCTION market.batch_replays(batch jsonb, OUT outcomes text[], OUT bodies text[]) RETURNS record
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    IF NOT batch ? 'keys' THEN
        outcomes := array_fill(NULL::text, ARRAY[jsonb_array_length(batch -> 'callers')]);
        bodies := outcomes;
        RETURN;
    END IF;
    SELECT array_agg(CASE WHEN first.fingerprint <> given.fingerprint THEN 'idempotency_mismatch' ELSE first.outcome END),
           array_agg(CASE WHEN first.fingerprint = given.fingerprint THEN first.body END)
    INTO outcomes, bodies
    FROM ROWS FROM (jsonb_array_elements_text(batch -> 'callers'), jsonb_array_elements_text(batch -> 'keys'),
                    jsonb_array_elements_text(batch -> 'fingerprints')) AS given (caller, key, fingerprint)
    LEFT JOIN LATERAL (SELECT * FROM market.idempotency_keys AS known
                       WHERE known.caller = 'rider ' || given.caller AND known.key = given.key OFFSET 0) AS first ON true;
END
$$;
CREATE TABLE market.bids (
    auction_id uuid NOT NULL,
    number integer NOT NULL,
    amount bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    bidder_id text NOT NULL COLLATE pg_catalog."C"
);
CREATE FUNCTION market.bid_json(bid market.bids) RETURNS json
    LANGUAGE sql STABLE
    AS $$
    SELECT json_build_object('auction_id', bid.auction_id, 'number', bid.number, 'amount', bid.amount,
                             'bidder_id', bid.bidder_id, 'at', flagfall.rfc3339(bid.at))
$$;
CREATE FUNCTION market.bid_list(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_custom_plan'
    AS $$
DECLARE
    auction uuid := flagfall.as_id(command ->> 'id');
    rider   text := CASE WHEN command #>> '{caller,role}' = 'rider' THEN command #>> '{caller,id}' END;
BEGIN
    IF NOT EXISTS (SELECT FROM market.auctions WHERE id = auction) THEN
        RETURN flagfall.answer('not_found');
    END IF;
    RETURN flagfall.page(command, 'bids', ARRAY(
        SELECT market.bid_json(bid)::jsonb
               - CASE WHEN command #>> '{caller,role}' = 'operator' OR bidder_id = rider THEN '' ELSE 'bidder_id' END
        FROM market.bids AS bid
        WHERE auction_id = auction AND number < coalesce((command ->> 'after')::bigint, 2147483647)
          AND (NOT (command -> 'mine')::boolean OR bidder_id = rider)
        ORDER BY number DESC LIMIT (command -> 'limit')::integer + 1), 'number');
END
$$;
CREATE FUNCTION market.bids_place(batch jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    auction  market.auctions;
    moment   timestamptz;
    minimum  bigint;
    outcomes text[];
    bodies   text[];
    bidders  text[];
    amounts  bigint[];
    made     text[];
BEGIN
    SELECT * INTO auction FROM market.auctions WHERE id = flagfall.as_id(batch ->> 'id') FOR NO KEY UPDATE;
    moment := clock_timestamp();
    SELECT * INTO outcomes, bodies FROM market.batch_replays(batch);
    outcomes := array_replace(outcomes, NULL, CASE
        WHEN auction.id IS NULL THEN 'not_found'
        WHEN auction.status IN ('closed', 'canceled') OR moment >= auction.closes_at THEN 'auction_closed'
        WHEN moment < auction.opens_at THEN 'not_open' END);
    SELECT * INTO bidders, amounts FROM jsonb_to_record(batch) AS (callers text[], amount bigint[]);
    minimum := market.minimum_bid(auction);
    FOR place IN 1 .. cardinality(bidders) LOOP
        CONTINUE WHEN outcomes[place] IS NOT NULL;
        IF amounts[place] < minimum THEN
            outcomes[place] := 'bid_too_low';
        ELSE
            outcomes[place] := 'created';
            minimum := amounts[place] + auction.increment;
            auction.leader_id := bidders[place];
        END IF;
    END LOOP;
    WITH placed AS (
        INSERT INTO market.bids AS bid
        SELECT auction.id, auction.bid_count + row_number() OVER (ORDER BY place), amount, moment, bidder
        FROM unnest(outcomes, bodies, bidders, amounts) WITH ORDINALITY AS given (outcome, body, bidder, amount, place)
        WHERE outcome = 'created' AND body IS NULL
        RETURNING market.bid_json(bid)::text AS body)
    SELECT array_agg(body) INTO made FROM placed;
    IF made IS NULL THEN
        PERFORM flagfall.commit_lazily();
    ELSE
        auction.bid_count := auction.bid_count + cardinality(made);
        auction.price := minimum - auction.increment;
        auction.closes_at := greatest(auction.closes_at, moment + make_interval(secs => auction.extend_s));
        auction := market.auction_save(auction);
    END IF;
    RETURN market.batch_answer(batch, outcomes, bodies, made,
        CASE WHEN auction.id IS NOT NULL THEN jsonb_build_object('item', market.auction_json(auction)) END);
EXCEPTION WHEN unique_violation THEN
    -- A request for something else has just taken one of the keys, and can be seen by now.
    RETURN market.bids_place(batch);
END
$$;
CREATE FUNCTION market.census(jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN flagfall.answer('ok', jsonb_build_object(
        'orders_queued', (SELECT count(*) FROM (SELECT FROM market.orders WHERE status = 'queued' LIMIT 100000) AS few),
        'payments_unclaimed',
        (SELECT count(*) FROM (SELECT FROM market.payments WHERE status = 'unclaimed' LIMIT 100000) AS few),
        'voucher_lag_s', flagfall.age_s((SELECT created_at FROM market.outbox ORDER BY id LIMIT 1))));
END
$$;
CREATE FUNCTION market.check_in(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    first flagfall.result := market.key_lookup(command);
    given text := flagfall.as_code(command ->> 'code');
    o     market.orders;
    pass  market.passes;
BEGIN
    IF first.outcome IS NOT NULL THEN
        RETURN first;
    END IF;
    SELECT * INTO o FROM market.orders
    WHERE id = (SELECT order_id FROM market.passes WHERE code = given) AND voucher_amount = 0 AND (
        command #>> '{caller,role}' <> 'merchant'
        OR (SELECT merchant_id FROM market.auctions WHERE id = auction_id) = command #>> '{caller,id}')
    FOR NO KEY UPDATE;
    IF NOT FOUND THEN
        RETURN flagfall.refuse('not_found', 'No booking has this code.');
    END IF;
    SELECT * INTO pass FROM market.passes WHERE code = given;
    IF o.status <> 'paid' THEN
        RETURN flagfall.refuse('wrong_status', format('The order is %s.', o.status));
    ELSIF pass.checked_in_at IS NOT NULL THEN
        RETURN flagfall.refuse('checked_in', format('It was checked in at %s.', flagfall.rfc3339(pass.checked_in_at)));
    END IF;
    UPDATE market.passes SET checked_in_at = now(), checked_in_by = command #>> '{caller,id}' WHERE code = given;
    UPDATE market.orders SET version = version + 1 WHERE id = o.id;
    RETURN market.key_store(command, flagfall.answer('ok', jsonb_build_object(
        'order_id', o.id, 'sale_id', o.sale_id, 'auction_id', o.auction_id, 'ticket_type', o.ticket_type,
        'quantity', o.quantity, 'checked_in_at', flagfall.rfc3339(now()),
        'title', coalesce((SELECT title FROM market.sales WHERE id = o.sale_id),
                          (SELECT title FROM market.auctions WHERE id = o.auction_id)))));
END
$$;
CREATE FUNCTION market.erasure_begin(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    person   text := command ->> 'person_id';
    obstacle text := market.erasure_obstacle(person);
    erasure  market.erasures;
BEGIN
    IF person = command #>> '{caller,id}' THEN
        RETURN flagfall.refuse('forbidden', 'Operators cannot erase themselves.');
    ELSIF obstacle IS NOT NULL THEN
        RETURN flagfall.refuse('person_busy', obstacle);
    END IF;
    INSERT INTO market.erasures VALUES (person)
    ON CONFLICT (person_id) DO UPDATE SET person_id = person RETURNING * INTO erasure;
    RETURN flagfall.answer('ok', to_jsonb(erasure));
END
$$;
CREATE FUNCTION market.erasure_finish(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    person   text := command ->> 'person_id';
    obstacle text := market.erasure_obstacle(person);
    alias    text;
    theirs   uuid[] := ARRAY(SELECT auction_id FROM market.bids WHERE bidder_id = person
                             UNION SELECT id FROM market.auctions WHERE merchant_id = person);
BEGIN
    IF obstacle IS NOT NULL THEN
        RETURN flagfall.refuse('person_busy', obstacle);
    END IF;
    SELECT pseudonym INTO alias FROM market.erasures WHERE person_id = person FOR UPDATE;
    IF FOUND THEN
        PERFORM flagfall.events_redact(theirs || ARRAY(SELECT id FROM market.orders WHERE buyer_id = person
                                                       UNION ALL SELECT id FROM market.payments WHERE payer_id = person));
        UPDATE market.auctions SET version = version + 1, merchant_id = flagfall.renamed(merchant_id, person, alias),
            leader_id = flagfall.renamed(leader_id, person, alias), winner_id = flagfall.renamed(winner_id, person, alias)
        WHERE id = ANY (theirs);
        UPDATE market.bids SET bidder_id = alias WHERE bidder_id = person;
        UPDATE market.orders SET buyer_id = alias WHERE buyer_id = person;
        UPDATE market.passes SET checked_in_by = alias WHERE checked_in_by = person;
        -- The address of a provider's page can hold the payer's own.
        UPDATE market.payments SET payer_id = alias, url = NULL WHERE payer_id = person;
        UPDATE market.payments SET driver_id = alias WHERE driver_id = person;
        UPDATE market.ledger SET actor_id = alias WHERE actor_id = person;
        PERFORM market.keys_erase(person, '{operator, driver, merchant}');
        DELETE FROM market.erasures WHERE person_id = person;
    END IF;
    RETURN flagfall.answer('ok', '{"done": true}');
END
$$;
CREATE FUNCTION market.erasure_obstacle(person text) RETURNS text
    LANGUAGE sql STABLE
    AS $$
    SELECT CASE
        WHEN EXISTS (SELECT FROM market.orders WHERE buyer_id = person AND status IN ('queued', 'held'))
          OR EXISTS (SELECT FROM market.outbox JOIN market.passes USING (code) JOIN market.orders ON orders.id = order_id
                     WHERE buyer_id = person)
        THEN 'The person has an order under way.'
        WHEN EXISTS (SELECT FROM market.auctions AS auction
                     WHERE id IN (SELECT auction_id FROM market.bids WHERE bidder_id = person
                                  UNION SELECT id FROM market.auctions WHERE merchant_id = person)
                       AND (status IN ('scheduled', 'open')
                            OR EXISTS (SELECT FROM market.orders WHERE auction_id = auction.id AND status = 'held')))
        THEN 'The person has a bid or a listing in an auction that is not settled.'
        WHEN EXISTS (SELECT FROM market.payments WHERE person IN (payer_id, driver_id) AND (
                         status = 'unclaimed' OR status = 'pending' AND (expires_at > now() OR inquire_at IS NOT NULL)))
        THEN 'The person has a payment pending, or money that is owed back.' END
$$;
CREATE FUNCTION market.holds_lapse(jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    oldest market.orders;
    ids    uuid[];
BEGIN
    SELECT * INTO oldest FROM market.orders WHERE deadline_at <= now() ORDER BY deadline_at LIMIT 1;
    IF NOT FOUND THEN
        RETURN flagfall.answer(CASE WHEN market.keys_forget() THEN 'ok' ELSE 'not_found' END);
    END IF;
    PERFORM market.item_lock(oldest);
    ids := ARRAY(SELECT id FROM market.orders
                 WHERE deadline_at <= now() AND coalesce(sale_id, auction_id) = coalesce(oldest.sale_id, oldest.auction_id)
                 ORDER BY deadline_at LIMIT 2000 FOR NO KEY UPDATE);
    DELETE FROM market.orders WHERE id = ANY (ids) AND reason IS NOT NULL;
    ids := ARRAY(SELECT id FROM market.orders WHERE id = ANY (ids));
    IF ids = '{}' THEN
        RETURN flagfall.answer('ok');
    END IF;
    RETURN flagfall.answer('ok', NULL, jsonb_build_object('item', market.orders_end(oldest, ids, 'expired')));
END
$$;
CREATE TABLE market.orders (
    id uuid NOT NULL,
    sale_id uuid,
    auction_id uuid,
    created_at timestamp with time zone NOT NULL,
    deadline_at timestamp with time zone,
    amount bigint NOT NULL,
    voucher_amount bigint NOT NULL,
    voucher_days integer NOT NULL,
    quantity integer NOT NULL,
    version integer NOT NULL,
    status text NOT NULL COLLATE pg_catalog."C",
    buyer_id text NOT NULL COLLATE pg_catalog."C",
    ticket_type text COLLATE pg_catalog."C",
    currency text NOT NULL,
    reason text
);
CREATE FUNCTION market.item_lock(o market.orders) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM FROM market.sales WHERE id = o.sale_id FOR NO KEY UPDATE;
    PERFORM FROM market.auctions WHERE id = o.auction_id FOR NO KEY UPDATE;
END
$$;
CREATE FUNCTION market.key_lookup(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    who   text := flagfall.key_owner(command);
    given text := command #>> '{idempotency,key}';
    first market.idempotency_keys;
BEGIN
    IF given IS NULL THEN
        RETURN NULL;
    END IF;
    PERFORM pg_advisory_xact_lock(hashtext(who), hashtext(given));
    SELECT * INTO first FROM market.idempotency_keys WHERE caller = who AND key = given;
    IF first.fingerprint <> command #>> '{idempotency,fingerprint}' THEN
        RETURN flagfall.answer('idempotency_mismatch');
    END IF;
    RETURN flagfall.answer(first.outcome, first.body::jsonb);
END
$$;
CREATE FUNCTION market.key_store(command jsonb, result flagfall.result) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF NOT command ? 'idempotency' THEN
        RETURN result;
    END IF;
    INSERT INTO market.idempotency_keys VALUES (
        flagfall.key_owner(command), command #>> '{idempotency,key}',
        command #>> '{idempotency,fingerprint}', result.outcome, result.body) ON CONFLICT DO NOTHING;
    -- A batch locks no keys, and so may have taken this one. A retry will be told so.
    IF NOT FOUND THEN
        RAISE serialization_failure;
    END IF;
    RETURN result;
END
$$;
CREATE FUNCTION market.keys_erase(person text, roles text[]) RETURNS void
    LANGUAGE plpgsql
    AS $_$
DECLARE
    role text;
BEGIN
    DELETE FROM market.idempotency_keys
    WHERE caller IN ('rider ' || person, 'driver ' || person, 'merchant ' || person, 'operator ' || person);
    FOREACH role IN ARRAY roles LOOP
        DELETE FROM market.idempotency_keys
        WHERE caller > role || ' ' AND caller < role || '!' AND strpos(body::text, to_jsonb(person)::text) > 0
          AND jsonb_path_exists(
              body::jsonb, '$.** ? (@.type() == "object").keyvalue() ? (@.key like_regex "_(id|by)$" && @.value == $person)',
              jsonb_build_object('person', person));
    END LOOP;
END
$_$;
CREATE FUNCTION market.keys_forget() RETURNS boolean
    LANGUAGE plpgsql
    AS $$
DECLARE
    forgotten integer;
BEGIN
    DELETE FROM market.idempotency_keys WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM market.idempotency_keys WHERE created_at < now() - interval '25 hours'
        ORDER BY created_at LIMIT 500 FOR UPDATE SKIP LOCKED));
    GET DIAGNOSTICS forgotten = ROW_COUNT;
    RETURN forgotten = 500;
END
$$;
CREATE FUNCTION market.ledger_admit_pseudonym() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM market.erasures WHERE person_id = OLD.actor_id AND pseudonym = NEW.actor_id) THEN
        RAISE 'the ledger is append-only';
    END IF;
    RETURN NEW;
END
$$;
CREATE FUNCTION market.ledger_list(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_custom_plan'
    AS $$
BEGIN
    RETURN flagfall.page(command, 'entries', ARRAY(
        SELECT to_jsonb(entry) || jsonb_build_object('id', id::text, 'at', flagfall.rfc3339(at))
        FROM market.ledger AS entry
        WHERE (NOT command ? 'after' OR id < (command ->> 'after')::bigint)
          AND (NOT command ? 'payment_id' OR payment_id = flagfall.as_id(command ->> 'payment_id'))
        ORDER BY id DESC LIMIT (command -> 'limit')::integer + 1), 'id');
END
$$;
CREATE FUNCTION market.ledger_refuse() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    RAISE 'the ledger is append-only';
END
$$;
CREATE FUNCTION market.minimum_bid(auction market.auctions) RETURNS bigint
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT CASE WHEN auction.bid_count = 0 THEN auction.opening_price ELSE auction.price + auction.increment END
$$;
CREATE FUNCTION market.new_code() RETURNS text
    LANGUAGE plpgsql
    AS $$
DECLARE
    bytes bytea := uuid_send(gen_random_uuid());
    code  text := '';
    place integer;
BEGIN
    FOREACH place IN ARRAY ARRAY[0, 1, 2, 3, 4, 5, 10, 11, 12, 13, 14, 15] LOOP
        code := code || substr('0123456789ABCDEFGHJKMNPQRSTVWXYZ', get_byte(bytes, place) % 32 + 1, 1);
    END LOOP;
    RETURN code;
END
$$;
CREATE FUNCTION market.order_cancel(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    first   flagfall.result := market.key_lookup(command);
    o       market.orders := market.order_find(command ->> 'id', command -> 'caller');
    payment market.payments;
    item    jsonb;
BEGIN
    IF first.outcome IS NOT NULL THEN
        RETURN first;
    ELSIF o.id IS NULL THEN
        RETURN flagfall.answer('not_found');
    END IF;
    PERFORM market.item_lock(o);
    SELECT * INTO o FROM market.orders WHERE id = o.id FOR NO KEY UPDATE;
    IF NOT FOUND THEN -- a refusal, forgotten meanwhile
        RETURN flagfall.answer('not_found');
    ELSIF o.status = 'paid' AND command #>> '{caller,role}' = 'operator' THEN
        IF EXISTS (SELECT FROM market.passes WHERE order_id = o.id AND checked_in_at IS NOT NULL) THEN
            RETURN flagfall.answer('checked_in');
        END IF;
        INSERT INTO market.outbox (code) SELECT code FROM market.passes WHERE order_id = o.id AND o.voucher_amount > 0;
        FOR payment IN SELECT * FROM market.payments WHERE subject_id = o.id AND status = 'paid' FOR NO KEY UPDATE LOOP
            PERFORM market.payment_move(payment, 'unclaimed', 'order_canceled', command #>> '{caller,id}');
        END LOOP;
    ELSIF o.status NOT IN ('queued', 'held') THEN
        RETURN flagfall.refuse('wrong_status', format('The order is %s.', o.status));
    END IF;
    IF o.status = 'queued' THEN
        UPDATE market.orders SET status = 'canceled', version = version + 1 WHERE id = o.id;
    ELSE
        item := market.orders_end(o, ARRAY[o.id], 'canceled');
    END IF;
    SELECT * INTO o FROM market.orders WHERE id = o.id;
    RETURN market.key_store(command, flagfall.answer('ok', market.order_json(o)::jsonb, jsonb_build_object('item', item)));
END
$$;
CREATE FUNCTION market.order_find(order_id text, caller jsonb) RETURNS market.orders
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN (
        SELECT o FROM market.orders AS o WHERE id = flagfall.as_id(order_id) AND CASE caller ->> 'role'
            WHEN 'operator' THEN true
            WHEN 'rider' THEN buyer_id = caller ->> 'id'
        END);
END
$$;
CREATE FUNCTION market.order_get(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    o market.orders := market.order_find(command ->> 'id', command -> 'caller');
BEGIN
    RETURN CASE WHEN o.id IS NULL THEN flagfall.answer('not_found')
                ELSE flagfall.answer('ok', market.order_json(o)::jsonb) END;
END
$$;
CREATE FUNCTION market.order_json(o market.orders) RETURNS json
    LANGUAGE sql STABLE
    AS $$
    SELECT json_build_object(
        'id', o.id, 'status', o.status, 'version', o.version, 'sale_id', o.sale_id, 'auction_id', o.auction_id,
        'buyer_id', o.buyer_id, 'ticket_type', o.ticket_type, 'quantity', o.quantity, 'amount', o.amount,
        'currency', o.currency, 'reason', o.reason, 'created_at', flagfall.rfc3339(o.created_at),
        'expires_at', CASE WHEN o.status = 'held' THEN flagfall.rfc3339(o.deadline_at) END,
        'passes', CASE WHEN o.status = 'paid' THEN market.passes_json(o) ELSE '[]' END)
$$;
CREATE FUNCTION market.order_list(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_custom_plan'
    AS $$
DECLARE
    buyer text := CASE command #>> '{caller,role}' WHEN 'operator' THEN command ->> 'buyer_id'
                       ELSE command #>> '{caller,id}' END;
BEGIN
    RETURN flagfall.page(command, 'orders', ARRAY(
        SELECT market.order_json(o)::jsonb FROM market.orders AS o
        WHERE id < flagfall.page_end(command) AND (buyer IS NULL OR buyer_id = buyer)
          AND (NOT command ? 'sale_id' OR sale_id = flagfall.as_id(command ->> 'sale_id'))
          AND (NOT command ? 'auction_id' OR auction_id = flagfall.as_id(command ->> 'auction_id'))
          AND (NOT command ? 'status' OR status = command ->> 'status')
        ORDER BY id DESC LIMIT (command -> 'limit')::integer + 1), 'id');
END
$$;
CREATE FUNCTION market.orders_announce() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF NOT flagfall.has_sinks() THEN
        RETURN NULL;
    ELSIF TG_OP = 'INSERT' THEN
        PERFORM flagfall.event_publish('order.' || status, market.order_json(o::market.orders)::jsonb - 'passes')
        FROM changed AS o;
    ELSE
        PERFORM flagfall.event_publish('order.' || CASE o.status WHEN before.status THEN 'checked_in' ELSE o.status END,
                                       market.order_json(o::market.orders)::jsonb - 'passes')
        FROM changed AS o JOIN before USING (id) WHERE o.version > before.version;
    END IF;
    RETURN NULL;
END
$$;
CREATE FUNCTION market.orders_end(sample market.orders, ids uuid[], new_status text) RETURNS jsonb
    LANGUAGE plpgsql
    AS $$
BEGIN
    WITH ended AS (
        UPDATE market.orders SET status = new_status, version = version + 1, deadline_at = NULL
        WHERE id = ANY (ids) RETURNING ticket_type, quantity)
    UPDATE market.ticket_types SET taken = taken - freed
    FROM (SELECT ticket_type, sum(quantity) AS freed FROM ended GROUP BY ticket_type) AS sums
    WHERE sale_id = sample.sale_id AND id = ticket_type;
    IF sample.sale_id IS NULL THEN
        RETURN market.auction_award(sample.auction_id);
    END IF;
    RETURN market.sale_changed(sample.sale_id);
END
$$;
CREATE TABLE market.sales (
    id uuid NOT NULL,
    version bigint NOT NULL,
    title text NOT NULL,
    currency text NOT NULL,
    per_buyer_limit integer NOT NULL,
    hold_s integer NOT NULL,
    opens_at timestamp with time zone NOT NULL,
    closes_at timestamp with time zone
)
WITH (fillfactor='20');
CREATE FUNCTION market.orders_insert(sale market.sales, outcomes text[], bodies text[], buyers text[], kinds text[], quantities integer[]) RETURNS text[]
    LANGUAGE plpgsql
    AS $$
DECLARE
    stem     text := left(flagfall.new_id()::text, 33); -- three more digits keep the order of arrival
    moment   timestamptz := clock_timestamp();
    hold_end timestamptz := moment + make_interval(secs => sale.hold_s);
    made     text[];
    free     uuid[];
BEGIN
    WITH placed AS (
        INSERT INTO market.orders AS o
        SELECT (stem || lpad(to_hex(wish.place), 3, '0'))::uuid, sale.id, NULL, moment,
               CASE WHEN outcome = 'created' AND price > 0 THEN hold_end END,
               price * quantity, voucher_amount, voucher_days, quantity, 1,
               CASE WHEN outcome = 'accepted' THEN 'queued' WHEN price > 0 THEN 'held' ELSE 'paid' END,
               buyer, kind, sale.currency
        FROM unnest(outcomes, bodies, buyers, kinds, quantities)
             WITH ORDINALITY AS wish (outcome, body, buyer, kind, quantity, place)
        JOIN market.ticket_types ON sale_id = sale.id AND id = kind
        WHERE outcome IN ('created', 'accepted') AND body IS NULL
        RETURNING id, status, market.order_json(o)::text AS body)
    SELECT array_agg(body ORDER BY id), array_agg(id) FILTER (WHERE status = 'paid') INTO made, free FROM placed;
    IF free IS NULL THEN
        RETURN made;
    END IF;
    PERFORM market.passes_issue(free);
    RETURN ARRAY(SELECT market.order_json(o)::text FROM market.orders AS o
                 WHERE id BETWEEN (stem || '000')::uuid AND (stem || 'fff')::uuid ORDER BY id);
END
$$;
CREATE FUNCTION market.orders_place(batch jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    sale       market.sales;
    refusal    text;
    names      text[];
    outcomes   text[];
    bodies     text[];
    buyers     text[];
    kinds      text[];
    quantities integer[];
    queued     boolean[];
    made       text[];
    drained    integer := 0;
BEGIN
    SELECT * INTO sale FROM market.sales WHERE id = flagfall.as_id(batch ->> 'id') FOR NO KEY UPDATE;
    SELECT * INTO outcomes, bodies FROM market.batch_replays(batch);
    refusal := CASE WHEN sale.id IS NULL THEN 'not_found' WHEN clock_timestamp() < sale.opens_at THEN 'not_open'
                    WHEN clock_timestamp() >= sale.closes_at THEN 'sale_closed' END;
    IF refusal IS NOT NULL THEN
        PERFORM flagfall.commit_lazily();
        RETURN market.batch_answer(batch, array_replace(outcomes, NULL, refusal), bodies, NULL, NULL);
    END IF;
    SELECT * INTO buyers, kinds, quantities, queued
    FROM jsonb_to_record(batch) AS (callers text[], ticket_type text[], quantity integer[], queued boolean[]);
    names := ARRAY(SELECT id FROM market.ticket_types WHERE sale_id = sale.id);
    kinds := array_replace(kinds, NULL, CASE WHEN cardinality(names) = 1 THEN names[1] ELSE '' END);
    FOR place IN 1 .. cardinality(buyers) LOOP
        outcomes[place] := coalesce(outcomes[place], CASE WHEN kinds[place] <> ALL (names) THEN 'unknown_ticket_type'
                                                          WHEN queued[place] THEN 'accepted' END);
    END LOOP;
    IF array_position(outcomes, NULL) IS NOT NULL THEN
        drained := market.queue_decide(sale);
        outcomes := market.stock_allot(sale, outcomes, buyers, kinds, quantities);
    END IF;
    IF outcomes && '{created, accepted}' THEN
        made := market.orders_insert(sale, outcomes, bodies, buyers, kinds, quantities);
    END IF;
    IF made IS NULL AND drained = 0 THEN
        PERFORM flagfall.commit_lazily();
        RETURN market.batch_answer(batch, outcomes, bodies, NULL, jsonb_build_object('item', market.sale_json(sale)));
    END IF;
    RETURN market.batch_answer(batch, outcomes, bodies, made, jsonb_build_object(
        'item', market.sale_changed(sale.id), 'queued', true = ANY (queued)));
EXCEPTION WHEN unique_violation THEN
    -- A request for something else has just taken one of the keys, and can be seen by now.
    RETURN market.orders_place(batch);
END
$$;
CREATE FUNCTION market.outbox_claim(jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    ids   bigint[];
    codes text[];
BEGIN
    PERFORM flagfall.commit_lazily();
    WITH claimed AS (
        UPDATE market.outbox SET claimed_until = now() + interval '2 s'
        WHERE id = ANY (ARRAY(SELECT id FROM market.outbox WHERE claimed_until < now()
                              ORDER BY id LIMIT 500 FOR UPDATE SKIP LOCKED))
        RETURNING id, code)
    SELECT array_agg(id), array_agg(DISTINCT code) INTO ids, codes FROM claimed;
    IF ids IS NULL THEN
        RETURN flagfall.answer('not_found');
    END IF;
    RETURN flagfall.answer('ok',
        jsonb_build_object('vouchers', ARRAY(
            SELECT jsonb_build_object('code', code, 'rider_id', buyer_id, 'amount', voucher_amount, 'currency', currency,
                                      'expires_at', expires_at, 'is_void', status <> 'paid')
            FROM market.passes JOIN market.orders ON id = order_id WHERE code = ANY (codes))),
        jsonb_build_object('ids', ids, 'more', cardinality(ids) = 500));
END
$$;
CREATE FUNCTION market.outbox_clear(claim jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM flagfall.commit_lazily();
    DELETE FROM market.outbox WHERE id = ANY (ARRAY(SELECT jsonb_array_elements(claim -> 'ids')::bigint));
    RETURN flagfall.answer('ok');
END
$$;
CREATE FUNCTION market.passes_issue(ids uuid[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    WITH issued AS (
        INSERT INTO market.passes (code, order_id, expires_at)
        SELECT market.new_code(), id, CASE WHEN voucher_amount > 0 THEN now() + make_interval(days => voucher_days) END
        FROM market.orders, generate_series(1, CASE WHEN voucher_amount > 0 THEN quantity ELSE 1 END)
        WHERE id = ANY (ids)
        RETURNING code, expires_at)
    INSERT INTO market.outbox (code) SELECT code FROM issued WHERE expires_at IS NOT NULL;
END
$$;
CREATE FUNCTION market.passes_json(o market.orders) RETURNS json
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN (
        SELECT json_agg(CASE WHEN o.voucher_amount > 0
            THEN json_build_object('kind', 'voucher', 'code', code, 'amount', o.voucher_amount,
                                   'expires_at', flagfall.rfc3339(expires_at))
            ELSE json_build_object('kind', 'booking', 'code', code, 'checked_in_at', flagfall.rfc3339(checked_in_at))
        END ORDER BY code) FROM market.passes WHERE order_id = o.id);
END
$$;
CREATE TABLE market.payments (
    id uuid NOT NULL,
    version integer NOT NULL,
    status text NOT NULL,
    reason text,
    subject_id uuid NOT NULL,
    subject text NOT NULL,
    payer_id text NOT NULL COLLATE pg_catalog."C",
    driver_id text COLLATE pg_catalog."C",
    provider text NOT NULL,
    amount bigint NOT NULL,
    currency text NOT NULL,
    url text,
    reference text,
    created_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    inquire_at timestamp with time zone,
    CONSTRAINT payments_amount_check CHECK ((amount > 0)),
    CONSTRAINT payments_status_check CHECK ((status = ANY (ARRAY['pending'::text, 'failed'::text, 'paid'::text, 'unclaimed'::text, 'refunded'::text]))),
    CONSTRAINT payments_subject_check CHECK ((subject = ANY (ARRAY['order'::text, 'trip'::text])))
);
CREATE FUNCTION market.payment_account(payment market.payments, status text) RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT CASE status WHEN 'paid' THEN payment.subject || 's' WHEN 'unclaimed' THEN status ELSE payment.provider END
$$;
CREATE FUNCTION market.payment_announce() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF flagfall.has_sinks() THEN
        PERFORM flagfall.event_publish('payment.' || NEW.status, market.payment_json(NEW) - 'url');
    END IF;
    RETURN NULL;
END
$$;
CREATE FUNCTION market.payment_apply(payment market.payments, actor text) RETURNS market.payments
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF payment.subject = 'order' THEN
        UPDATE market.orders SET status = 'paid', version = version + 1, deadline_at = NULL WHERE id = payment.subject_id;
        PERFORM market.passes_issue(ARRAY[payment.subject_id]);
    END IF;
    RETURN market.payment_move(payment, 'paid', NULL, actor);
END
$$;
CREATE FUNCTION market.payment_begin(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    first   flagfall.result := market.key_lookup(command);
    o       market.orders := market.order_find(command ->> 'order_id', command -> 'caller');
    trip    jsonb := command -> 'trip';
    state   text := coalesce(o.status, trip ->> 'status');
    -- The driver can still record cash after the rider's attempts have run out.
    most    integer := CASE command #>> '{caller,role}' WHEN 'rider' THEN 20 WHEN 'driver' THEN 25 END;
    payment market.payments := ROW(
        flagfall.new_id(), 1, 'pending', NULL, coalesce(o.id, (trip ->> 'id')::uuid),
        CASE WHEN o.id IS NULL THEN 'trip' ELSE 'order' END, coalesce(o.buyer_id, trip ->> 'rider_id'),
        trip ->> 'driver_id', command ->> 'provider', coalesce(o.amount, (trip #> '{due,amount}')::bigint),
        coalesce(o.currency, trip #>> '{due,currency}'), NULL, NULL, now(),
        least(o.deadline_at, now() + interval '1 hour'), NULL);
BEGIN
    IF first.outcome IS NOT NULL THEN
        RETURN first;
    ELSIF state IS NULL THEN
        RETURN flagfall.answer('not_found');
    ELSIF EXISTS (SELECT FROM market.payments WHERE subject_id = payment.subject_id AND status = 'paid') THEN
        RETURN flagfall.answer('already_paid');
    ELSIF o.status <> 'held' OR payment.amount = 0 THEN
        RETURN flagfall.refuse('nothing_due', format('The %s is %s.', payment.subject, replace(state, '_', ' ')));
    ELSIF payment.currency !~ (command ->> 'currencies') THEN
        RETURN flagfall.fault('provider', format('does not take %s', payment.currency));
    ELSIF payment.amount > nullif((command -> 'amount_max')::bigint, 0) THEN
        RETURN flagfall.fault('provider', format('takes at most %s', command -> 'amount_max'));
    ELSIF (SELECT count(*) >= most FROM market.payments WHERE subject_id = payment.subject_id) THEN
        RETURN flagfall.refuse('limit_reached', format('There have been %s attempts to pay for this.', most));
    END IF;
    payment.inquire_at := CASE payment.provider WHEN 'vnpay' THEN payment.expires_at + interval '15 min' END;
    INSERT INTO market.payments SELECT payment.*;
    RETURN market.key_store(command, flagfall.answer('created', market.payment_json(payment)));
END
$$;
CREATE FUNCTION market.payment_confirm(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    first    flagfall.result := market.key_lookup(command);
    payment  market.payments := market.payment_find(command);
    obstacle text;
BEGIN
    IF first.outcome IS NOT NULL THEN
        RETURN first;
    ELSIF payment.id IS NULL THEN
        RETURN flagfall.answer('not_found');
    END IF;
    payment := market.payment_lock(payment);
    obstacle := market.payment_obstacle(payment);
    IF obstacle = 'already_paid' THEN
        RETURN flagfall.answer(obstacle);
    ELSIF obstacle IS NOT NULL THEN
        RETURN flagfall.refuse('nothing_due', format('The %s.', replace(obstacle, '_', ' is ')));
    ELSIF payment.provider <> 'manual' THEN
        RETURN flagfall.refuse('wrong_status', 'Only its provider can confirm this payment.');
    ELSIF payment.status <> 'pending' THEN
        RETURN flagfall.refuse('wrong_status', format('The payment is %s.', payment.status));
    END IF;
    payment.reference := command ->> 'reference';
    payment := market.payment_apply(payment, command #>> '{caller,id}');
    RETURN market.key_store(command, flagfall.answer('ok', market.payment_json(payment), '{}'));
END
$$;
CREATE FUNCTION market.payment_find(command jsonb) RETURNS market.payments
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN (
        SELECT payment FROM market.payments AS payment
        WHERE id = flagfall.as_id(command ->> 'id') AND CASE command #>> '{caller,role}'
            WHEN 'operator' THEN true
            WHEN 'rider' THEN payer_id = command #>> '{caller,id}'
            WHEN 'driver' THEN driver_id = command #>> '{caller,id}' AND provider = 'manual'
        END);
END
$$;
CREATE FUNCTION market.payment_get(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    payment market.payments := market.payment_find(command);
BEGIN
    RETURN CASE WHEN payment.id IS NULL THEN flagfall.answer('not_found')
                ELSE flagfall.answer('ok', market.payment_json(payment)) END;
END
$$;
CREATE FUNCTION market.payment_inquire(jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    payment market.payments;
BEGIN
    UPDATE market.payments SET inquire_at = CASE WHEN inquire_at < expires_at + interval '7 days'
        THEN now() + least(greatest(now() - expires_at, interval '15 min'), interval '1 day') END
    WHERE id = (SELECT id FROM market.payments WHERE inquire_at <= now()
                ORDER BY inquire_at LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED)
    RETURNING * INTO payment;
    RETURN CASE WHEN FOUND THEN flagfall.answer('ok', market.payment_json(payment)) ELSE flagfall.answer('not_found') END;
END
$$;
CREATE FUNCTION market.payment_json(payment market.payments) RETURNS jsonb
    LANGUAGE sql STABLE
    AS $$
    SELECT to_jsonb(payment) - '{subject, subject_id, driver_id, inquire_at}'::text[] || jsonb_build_object(
        'order_id', CASE WHEN payment.subject = 'order' THEN payment.subject_id END,
        'trip_id', CASE WHEN payment.subject = 'trip' THEN payment.subject_id END,
        'created_at', flagfall.rfc3339(payment.created_at), 'expires_at', flagfall.rfc3339(payment.expires_at))
$$;
CREATE FUNCTION market.payment_link(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    payment market.payments;
BEGIN
    UPDATE market.payments SET url = coalesce(url, command ->> 'url') WHERE id = (command ->> 'id')::uuid
    RETURNING * INTO STRICT payment;
    UPDATE market.idempotency_keys SET body = market.payment_json(payment)
    WHERE caller = flagfall.key_owner(command) AND key = command #>> '{idempotency,key}';
    RETURN flagfall.answer('created', market.payment_json(payment));
END
$$;
CREATE FUNCTION market.payment_list(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_custom_plan'
    AS $$
DECLARE
    caller jsonb := command -> 'caller';
    payer  text := CASE caller ->> 'role' WHEN 'rider' THEN caller ->> 'id' ELSE command ->> 'payer_id' END;
    driver text := CASE caller ->> 'role' WHEN 'driver' THEN caller ->> 'id' END;
    hidden jsonb := CASE WHEN driver IS NULL THEN '{}' ELSE '{"url": null, "reference": null}' END;
    wanted text := coalesce(command ->> 'order_id', command ->> 'trip_id');
BEGIN
    RETURN flagfall.page(command, 'payments', ARRAY(
        SELECT market.payment_json(payment) || hidden FROM market.payments AS payment
        WHERE id < flagfall.page_end(command) AND (payer IS NULL OR payer_id = payer)
          AND (driver IS NULL OR driver_id = driver AND status = 'paid')
          AND (wanted IS NULL OR subject_id = flagfall.as_id(wanted))
          AND (NOT command ? 'status' OR status = command ->> 'status')
        ORDER BY id DESC LIMIT (command -> 'limit')::integer + 1), 'id');
END
$$;
CREATE FUNCTION market.payment_lock(payment market.payments) RETURNS market.payments
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF payment.subject = 'order' THEN
        PERFORM FROM market.orders WHERE id = payment.subject_id FOR NO KEY UPDATE;
    ELSE
        PERFORM pg_advisory_xact_lock(uuid_hash_extended(payment.subject_id, 0));
    END IF;
    SELECT * INTO payment FROM market.payments WHERE id = payment.id FOR NO KEY UPDATE;
    RETURN payment;
END
$$;
CREATE FUNCTION market.payment_move(payment market.payments, new_status text, why text, actor text) RETURNS market.payments
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO market.ledger (at, payment_id, from_account, to_account, amount, currency, actor_id)
    SELECT now(), payment.id, source, target, payment.amount, payment.currency, actor
    FROM market.payment_account(payment, payment.status) AS source, market.payment_account(payment, new_status) AS target
    WHERE source <> target;
    UPDATE market.payments
    SET status = new_status, version = version + 1, reason = coalesce(why, reason), reference = payment.reference,
        inquire_at = NULL
    WHERE id = payment.id RETURNING * INTO STRICT payment;
    RETURN payment;
END
$$;
CREATE FUNCTION market.payment_obstacle(payment market.payments) RETURNS text
    LANGUAGE sql STABLE
    AS $$
    SELECT CASE
        WHEN EXISTS (SELECT FROM market.payments WHERE subject_id = payment.subject_id AND status = 'paid')
        THEN 'already_paid'
        ELSE (SELECT CASE WHEN status = 'canceled' THEN 'order_canceled'
                          WHEN status <> 'held' OR deadline_at <= now() THEN 'order_expired' END
              FROM market.orders WHERE id = payment.subject_id)
    END
$$;
CREATE FUNCTION market.payment_refund(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    first   flagfall.result := market.key_lookup(command);
    payment market.payments := market.payment_find(command);
BEGIN
    IF first.outcome IS NOT NULL THEN
        RETURN first;
    ELSIF payment.id IS NULL THEN
        RETURN flagfall.answer('not_found');
    END IF;
    payment := market.payment_lock(payment);
    IF payment.status = 'paid' AND payment.subject = 'order' THEN
        RETURN flagfall.refuse('wrong_status', 'Cancel the order first.');
    ELSIF payment.status NOT IN ('paid', 'unclaimed') THEN
        RETURN flagfall.refuse('wrong_status', format('The payment is %s.', payment.status));
    END IF;
    payment := market.payment_move(payment, 'refunded', NULL, command #>> '{caller,id}');
    RETURN market.key_store(command, flagfall.answer('ok', market.payment_json(payment)));
END
$$;
CREATE FUNCTION market.payment_settle(notice jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    payment  market.payments;
    money    market.payments;
    is_right boolean;
    obstacle text;
BEGIN
    SELECT * INTO payment FROM market.payments
    WHERE id = flagfall.as_id(notice ->> 'id') AND provider = notice ->> 'provider';
    IF NOT FOUND THEN
        RETURN flagfall.answer('ok', '"unknown"');
    END IF;
    payment := market.payment_lock(payment);
    money := jsonb_populate_record(payment, notice);
    is_right := (money.amount, money.currency) = (payment.amount, payment.currency);
    IF NOT (notice -> 'succeeded')::boolean OR money.amount = 0 THEN
        IF is_right AND payment.status = 'pending' THEN
            PERFORM market.payment_move(payment, 'failed', NULL, NULL);
            RETURN flagfall.answer('ok', '"failed"');
        END IF;
    ELSIF NOT EXISTS (SELECT FROM market.payments WHERE subject_id = money.subject_id
                      AND (provider, reference, amount, currency)
                        = (money.provider, money.reference, money.amount, money.currency)) THEN
        obstacle := CASE WHEN is_right THEN market.payment_obstacle(payment) ELSE 'wrong_amount' END;
        IF NOT is_right OR payment.status NOT IN ('pending', 'failed') THEN
            money := jsonb_populate_record(money, jsonb_build_object(
                'id', flagfall.new_id(), 'version', 0, 'status', 'pending', 'reason', NULL, 'url', NULL));
            INSERT INTO market.payments SELECT money.*;
        END IF;
        money := CASE WHEN obstacle IS NULL THEN market.payment_apply(money, NULL)
                      ELSE market.payment_move(money, 'unclaimed', obstacle, NULL) END;
        RETURN flagfall.answer('ok', to_jsonb(CASE WHEN is_right THEN money.status ELSE obstacle END), '{}');
    END IF;
    RETURN flagfall.answer('ok', to_jsonb(CASE WHEN is_right THEN 'repeated' ELSE 'wrong_amount' END));
END
$$;
CREATE FUNCTION market.person_export(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql STABLE
    AS $_$
DECLARE
    person text := flagfall.person_named(command, 'person_id');
    below  uuid := flagfall.page_end(command);
    most   integer := (command -> 'limit')::integer + 1;
    items  jsonb[];
BEGIN
    IF person IS NULL THEN
        RETURN flagfall.answer('not_found');
    END IF;
    CASE command ->> 'part'
    WHEN 'orders' THEN
        items := ARRAY(SELECT market.order_json(o)::jsonb FROM market.orders AS o
                       WHERE buyer_id = person AND id < below ORDER BY id DESC LIMIT most);
    WHEN 'payments' THEN
        items := ARRAY(SELECT market.payment_json(payment) - CASE WHEN payer_id = person THEN '{}' ELSE '{url, reference}' END::text[]
                       FROM market.payments AS payment
                       WHERE person IN (payer_id, driver_id) AND id < below ORDER BY id DESC LIMIT most);
    WHEN 'auctions' THEN
        items := ARRAY(SELECT to_jsonb(auction) - '{leader_id, winner_id}'::text[] FROM market.auctions AS auction
                       WHERE merchant_id = person AND id < below ORDER BY id DESC LIMIT most);
    WHEN 'bids' THEN
        items := ARRAY(
            SELECT to_jsonb(bid) || jsonb_build_object('id', auction_id || '.' || number, 'at', flagfall.rfc3339(at))
            FROM market.bids AS bid
            WHERE bidder_id = person AND (auction_id, number) < (
                coalesce(flagfall.as_id(left(command ->> 'after', 36)), below),
                coalesce(substring(command ->> 'after' FROM '\.([0-9]{1,9})$')::integer, 0))
            ORDER BY auction_id DESC, number DESC LIMIT most);
    ELSE
        RETURN flagfall.answer('accepted', command - 'caller' || jsonb_build_object('person_id', person));
    END CASE;
    RETURN flagfall.page(command, 'items', items, 'id');
END
$_$;
CREATE FUNCTION market.queue_decide(sale market.sales) RETURNS integer
    LANGUAGE plpgsql
    AS $$
DECLARE
    ids        uuid[];
    buyers     text[];
    kinds      text[];
    quantities integer[];
    outcomes   text[];
    free       uuid[];
BEGIN
    SELECT array_agg(id), array_agg(buyer_id), array_agg(ticket_type), array_agg(quantity), array_agg(NULL::text)
    INTO ids, buyers, kinds, quantities, outcomes
    FROM (SELECT *, sum(CASE WHEN amount = 0 AND voucher_amount > 0 THEN quantity ELSE 1 END)
                    OVER (ORDER BY id ROWS UNBOUNDED PRECEDING) AS work
          FROM market.orders WHERE sale_id = sale.id AND status = 'queued' ORDER BY id LIMIT 2000) AS oldest
    WHERE work <= 2000; -- free vouchers are issued here, and too many would outlast the statement at every try
    IF ids IS NULL THEN
        RETURN 0;
    END IF;
    outcomes := market.stock_allot(sale, outcomes, buyers, kinds, quantities);
    WITH decided AS (
        UPDATE market.orders AS o
        SET version = version + 1, reason = nullif(outcome, 'created'),
            status = CASE WHEN outcome <> 'created' THEN 'refused' WHEN amount > 0 THEN 'held' ELSE 'paid' END,
            deadline_at = clock_timestamp() + CASE WHEN outcome <> 'created' THEN interval '25 hours'
                                                   WHEN amount > 0 THEN make_interval(secs => sale.hold_s) END
        FROM unnest(ids, outcomes) AS given (id, outcome) WHERE o.id = given.id
        RETURNING o.id, status)
    SELECT array_agg(id) INTO free FROM decided WHERE status = 'paid';
    PERFORM market.passes_issue(free);
    RETURN cardinality(ids);
END
$$;
CREATE FUNCTION market.queue_drain(last jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    sale market.sales;
BEGIN
    SELECT * INTO sale FROM market.sales WHERE id = coalesce(
        (SELECT sale_id FROM market.orders WHERE status = 'queued' AND sale_id > flagfall.as_id(last ->> 'id')
         ORDER BY sale_id LIMIT 1),
        (SELECT sale_id FROM market.orders WHERE status = 'queued' ORDER BY sale_id LIMIT 1)) FOR NO KEY UPDATE;
    IF NOT FOUND THEN
        RETURN flagfall.answer('not_found');
    END IF;
    PERFORM market.queue_decide(sale);
    RETURN flagfall.answer('ok', NULL, jsonb_build_object('item', market.sale_changed(sale.id)));
END
$$;
CREATE FUNCTION market.sale_changed(sale_id uuid) RETURNS jsonb
    LANGUAGE plpgsql
    AS $$
DECLARE
    sale market.sales;
BEGIN
    UPDATE market.sales SET version = version + 1 WHERE id = sale_id RETURNING * INTO STRICT sale;
    RETURN market.sale_json(sale);
END
$$;
CREATE FUNCTION market.sale_create(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    first flagfall.result := market.key_lookup(command);
    sale  market.sales := jsonb_populate_record(NULL::market.sales, command);
    shown jsonb;
BEGIN
    IF first.outcome IS NOT NULL THEN
        RETURN first;
    ELSIF sale.closes_at <= sale.opens_at THEN
        RETURN flagfall.fault('closes_at', 'must be after opens_at');
    END IF;
    sale.id := flagfall.new_id();
    sale.version := 0;
    sale.opens_at := coalesce(sale.opens_at, least(now(), sale.closes_at - interval '1 s'));
    INSERT INTO market.sales SELECT sale.*;
    PERFORM market.ticket_types_put(sale.id, command -> 'ticket_types');
    shown := market.sale_changed(sale.id);
    RETURN market.key_store(command, flagfall.answer('created', shown, jsonb_build_object('item', shown)));
END
$$;
CREATE FUNCTION market.sale_edit(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    sale  market.sales;
    kinds jsonb := coalesce(command -> 'ticket_types', '[]');
    taken integer;
    shown jsonb;
BEGIN
    SELECT * INTO sale FROM market.sales WHERE id = flagfall.as_id(command ->> 'id') FOR NO KEY UPDATE;
    IF NOT FOUND THEN
        RETURN flagfall.answer('not_found');
    END IF;
    sale := jsonb_populate_record(sale, command);
    IF sale.closes_at <= sale.opens_at THEN
        RETURN flagfall.fault('closes_at', 'must be after opens_at');
    END IF;
    IF command ?| '{stock, price, voucher_amount, voucher_days}' THEN
        SELECT jsonb_agg(to_jsonb(kind) || (command - 'id')) INTO kinds
        FROM market.ticket_types AS kind WHERE sale_id = sale.id;
        IF jsonb_array_length(kinds) > 1 THEN
            RETURN flagfall.fault('ticket_types', 'must say which is meant, since the sale has several');
        END IF;
    END IF;
    SELECT kind.taken INTO taken
    FROM market.ticket_types AS kind JOIN jsonb_to_recordset(kinds) AS given (id text, stock integer) USING (id)
    WHERE sale_id = sale.id AND given.stock < kind.taken;
    IF FOUND THEN
        RETURN flagfall.refuse('stock_taken', format('Orders hold %s.', taken));
    ELSIF (SELECT count(*) > 50 FROM (SELECT id FROM market.ticket_types WHERE sale_id = sale.id
                                      UNION SELECT jsonb_array_elements(kinds) ->> 'id') AS ids) THEN
        RETURN flagfall.refuse('limit_reached', 'A sale may have 50 ticket types.');
    END IF;
    UPDATE market.sales SET (title, per_buyer_limit, hold_s, opens_at, closes_at)
        = (sale.title, sale.per_buyer_limit, sale.hold_s, sale.opens_at, sale.closes_at) WHERE id = sale.id;
    PERFORM market.ticket_types_put(sale.id, kinds);
    shown := market.sale_changed(sale.id);
    RETURN flagfall.answer('ok', shown, jsonb_build_object('item', shown));
END
$$;
CREATE FUNCTION market.sale_get(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    sale market.sales;
BEGIN
    SELECT * INTO sale FROM market.sales WHERE id = flagfall.as_id(command ->> 'id');
    RETURN CASE WHEN FOUND THEN flagfall.answer('ok', market.sale_json(sale)) ELSE flagfall.answer('not_found') END;
END
$$;
CREATE FUNCTION market.sale_json(sale market.sales) RETURNS jsonb
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN (
        SELECT to_jsonb(sale) || jsonb_build_object(
            'opens_at', flagfall.rfc3339(sale.opens_at), 'closes_at', flagfall.rfc3339(sale.closes_at),
            'stock', sum(stock), 'remaining', sum(stock - taken), 'price', min(price),
            'ticket_types', jsonb_agg(
                to_jsonb(kind) - '{sale_id, place, taken}'::text[] || jsonb_build_object('remaining', stock - taken)
                ORDER BY place))
        FROM market.ticket_types AS kind WHERE sale_id = sale.id);
END
$$;
CREATE FUNCTION market.sale_list(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN flagfall.page(command, 'sales', ARRAY(
        SELECT market.sale_json(sale) FROM market.sales AS sale WHERE id < flagfall.page_end(command)
        ORDER BY id DESC LIMIT (command -> 'limit')::integer + 1), 'id');
END
$$;
CREATE FUNCTION market.stock_allot(sale market.sales, outcomes text[], buyers text[], kinds text[], quantities integer[]) RETURNS text[]
    LANGUAGE plpgsql
    AS $$
DECLARE
    names     text[];
    remaining integer[];
    holdings  integer[]; -- what each wish's buyer has,
    earlier   integer[]; -- and the place of that buyer's wish before it
    kind      integer;
BEGIN
    SELECT array_agg(id), array_agg(stock - taken) INTO names, remaining
    FROM market.ticket_types WHERE sale_id = sale.id;
    IF 0 = ALL (remaining) THEN
        RETURN array_replace(outcomes, NULL, 'sold_out');
    END IF;
    -- No status sorts between these two, and a range is one descent of the index.
    SELECT array_agg(held ORDER BY place), array_agg(before ORDER BY place) INTO holdings, earlier FROM (
        SELECT place, lag(place) OVER (PARTITION BY buyer COLLATE "C" ORDER BY place) AS before,
               (SELECT coalesce(sum(quantity), 0) FROM market.orders
                WHERE buyer_id = buyer AND sale_id = sale.id AND status BETWEEN 'held' AND 'paid') AS held
        FROM unnest(buyers) WITH ORDINALITY AS wish (buyer, place)) AS wishes;
    FOR place IN 1 .. cardinality(buyers) LOOP
        holdings[place] := holdings[coalesce(earlier[place], place)];
        CONTINUE WHEN outcomes[place] IS NOT NULL;
        kind := array_position(names, kinds[place]);
        IF holdings[place] + quantities[place] > sale.per_buyer_limit THEN
            outcomes[place] := 'buyer_limit';
        ELSIF quantities[place] > remaining[kind] THEN
            outcomes[place] := 'sold_out';
        ELSE
            outcomes[place] := 'created';
            holdings[place] := holdings[place] + quantities[place];
            remaining[kind] := remaining[kind] - quantities[place];
        END IF;
    END LOOP;
    UPDATE market.ticket_types SET taken = stock - remaining[array_position(names, id)]
    WHERE sale_id = sale.id AND taken <> stock - remaining[array_position(names, id)];
    RETURN outcomes;
END
$$;
CREATE FUNCTION market.ticket_types_put(sale uuid, kinds jsonb) RETURNS void
    LANGUAGE sql
    AS $$
    INSERT INTO market.ticket_types (sale_id, id, name, price, stock, voucher_amount, voucher_days)
    SELECT sale, id, coalesce(name, id), price, stock, voucher_amount, voucher_days
    FROM jsonb_populate_recordset(NULL::market.ticket_types, kinds)
    ON CONFLICT (sale_id, id) DO UPDATE
    SET (name, price, stock, voucher_amount, voucher_days)
        = (excluded.name, excluded.price, excluded.stock, excluded.voucher_amount, excluded.voucher_days)
$$;
CREATE FUNCTION trips.alarm_announce() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM flagfall.event_publish(
        CASE WHEN TG_OP = 'INSERT' THEN 'sos.raised' WHEN NEW.closed_at IS NULL THEN 'sos.updated' ELSE 'sos.closed' END,
        trips.alarm_json(NEW));
    RETURN NULL;
END
$$;
CREATE FUNCTION trips.alarm_close(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    alarm trips.alarms;
BEGIN
    UPDATE trips.alarms
    SET closed_at = now(), closed_by = command #>> '{caller,id}', resolution = command ->> 'resolution', version = version + 1
    WHERE id = flagfall.as_id(command ->> 'alarm_id') AND closed_at IS NULL;
    SELECT * INTO alarm FROM trips.alarms WHERE id = flagfall.as_id(command ->> 'alarm_id');
    RETURN CASE WHEN FOUND THEN flagfall.answer('ok', trips.alarm_json(alarm)) ELSE flagfall.answer('not_found') END;
END
$$;
CREATE TABLE trips.alarms (
    id uuid NOT NULL,
    version integer DEFAULT 1 NOT NULL,
    trip_id uuid NOT NULL,
    raised_by text NOT NULL,
    person_id text NOT NULL COLLATE pg_catalog."C",
    "position" jsonb,
    note text,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    closed_at timestamp with time zone,
    closed_by text COLLATE pg_catalog."C",
    resolution text,
    CONSTRAINT alarms_raised_by_check CHECK ((raised_by = ANY (ARRAY['rider'::text, 'driver'::text])))
);
CREATE FUNCTION trips.alarm_json(alarm trips.alarms) RETURNS jsonb
    LANGUAGE sql STABLE
    AS $$
    SELECT to_jsonb(alarm) || jsonb_build_object(
        'status', CASE WHEN alarm.closed_at IS NULL THEN 'open' ELSE 'closed' END,
        'created_at', flagfall.rfc3339(alarm.created_at), 'closed_at', flagfall.rfc3339(alarm.closed_at))
$$;
CREATE FUNCTION trips.alarm_list(command jsonb) RETURNS flagfall.result
    LANGUAGE sql STABLE
    AS $$
    SELECT flagfall.page(command, 'alarms', ARRAY(
        SELECT trips.alarm_json(alarm) FROM trips.alarms AS alarm
        WHERE id < flagfall.page_end(command) AND (closed_at IS NULL) = (command ->> 'status' = 'open')
        ORDER BY id DESC LIMIT (command -> 'limit')::integer + 1), 'id')
$$;
CREATE FUNCTION trips.alarm_raise(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    caller jsonb := command -> 'caller';
    trip   trips.trips;
    alarm  trips.alarms;
BEGIN
    SELECT * INTO trip FROM trips.trips WHERE id = flagfall.as_id(command ->> 'trip_id');
    IF NOT trips.trip_is_for(trip, caller) AND NOT EXISTS (
        SELECT FROM trips.events WHERE trip_id = trip.id AND caller ->> 'role' = 'driver' AND driver_id = caller ->> 'id')
    THEN
        RETURN flagfall.answer('not_found');
    END IF;
    INSERT INTO trips.alarms AS old (id, trip_id, raised_by, person_id, position, note)
    VALUES (flagfall.new_id(), trip.id, caller ->> 'role', caller ->> 'id', command -> 'position', command ->> 'note')
    ON CONFLICT (trip_id, raised_by, person_id) WHERE closed_at IS NULL DO UPDATE
    SET position = coalesce(excluded.position, old.position), note = coalesce(excluded.note, old.note),
        version = old.version + 1
    RETURNING * INTO alarm;
    RETURN flagfall.answer('created', trips.alarm_json(alarm));
END
$$;
CREATE FUNCTION trips.amount_due(trip trips.trips) RETURNS bigint
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT coalesce(CASE WHEN trip.status = 'completed' THEN trip.ride #> '{fare,amount}'
                         ELSE trip.ride -> 'cancellation_fee' END::bigint, 0)
$$;
CREATE FUNCTION trips.audit_erase(person text, alias text) RETURNS void
    LANGUAGE sql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
    UPDATE trips.audit SET operator_id = alias WHERE operator_id = person;
    UPDATE trips.audit
    SET person_id = alias, body = NULL, path = regexp_replace(path, '^(/v1/(suspensions|people)/)[^/]+', '\1-')
    WHERE person_id = person;
$$;
CREATE FUNCTION trips.audit_list(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_custom_plan'
    AS $$
BEGIN
    RETURN flagfall.page(command, 'entries', ARRAY(
        SELECT to_jsonb(entry) || jsonb_build_object('id', id::text, 'at', flagfall.rfc3339(at)) FROM trips.audit AS entry
        WHERE (NOT command ? 'after' OR id < (command ->> 'after')::bigint)
          AND (NOT command ? 'operator_id' OR operator_id = command ->> 'operator_id')
        ORDER BY id DESC LIMIT (command -> 'limit')::integer + 1), 'id');
END
$$;
CREATE TABLE trips.offers (
    id uuid NOT NULL,
    trip_id uuid NOT NULL,
    driver_id text NOT NULL COLLATE pg_catalog."C",
    status text NOT NULL,
    refusal text,
    exclusive boolean NOT NULL,
    distance_m integer NOT NULL,
    created_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    match jsonb,
    stops jsonb,
    stops_version bigint,
    bid bigint,
    CONSTRAINT offers_check CHECK (((status = 'pending'::text) = (refusal IS NULL))),
    CONSTRAINT offers_status_check CHECK ((status = ANY (ARRAY['pending'::text, 'accepted'::text, 'declined'::text, 'expired'::text, 'withdrawn'::text])))
);
CREATE FUNCTION trips.bid_json(offer trips.offers, trip trips.trips) RETURNS jsonb
    LANGUAGE sql STABLE
    AS $$
    SELECT jsonb_build_object(
        'id', offer.id, 'trip_id', trip.id, 'driver_id', offer.driver_id,
        'fare', jsonb_build_object('amount', offer.bid, 'currency', trip.ride #> '{fare,currency}'),
        'vehicle', trips.vehicle_of(driver) - 'plate', 'pickup_eta_s', offer.match -> 'pickup_eta_s',
        'expires_at', flagfall.rfc3339(offer.expires_at)) || trips.reputation('driver_rating', driver.id, 'driver')
    FROM trips.drivers AS driver WHERE id = offer.driver_id
$$;
CREATE FUNCTION trips.bid_list(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    trip trips.trips;
BEGIN
    SELECT * INTO trip FROM trips.trips WHERE id = flagfall.as_id(command ->> 'trip_id');
    IF NOT trips.trip_is_for(trip, command -> 'caller') THEN
        RETURN flagfall.answer('not_found');
    END IF;
    RETURN flagfall.answer('ok', jsonb_build_object('bids', trips.bids_open(trip)));
END
$$;
CREATE FUNCTION trips.bids_open(trip trips.trips) RETURNS jsonb[]
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN ARRAY(SELECT trips.bid_json(offer, trip) FROM trips.offers AS offer
                 WHERE trip_id = trip.id AND refusal IS NULL AND bid IS NOT NULL AND expires_at > now()
                 ORDER BY bid, distance_m, id);
END
$$;
CREATE FUNCTION trips.booking_can_start(booking uuid) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
DECLARE
    rider text := (SELECT rider_id FROM trips.trips WHERE id = booking AND product <> 'delivery');
BEGIN
    IF rider IS NULL THEN
        RETURN true;
    ELSIF NOT pg_try_advisory_xact_lock(hashtextextended('orders of ' || rider, 0)) THEN
        RETURN false;
    END IF;
    RETURN NOT EXISTS (SELECT FROM trips.trips WHERE rider_id = rider AND trips.is_open(status)
                                                 AND status <> 'scheduled' AND product <> 'delivery');
END
$$;
CREATE TABLE trips.rules (
    action text NOT NULL,
    actor text NOT NULL,
    from_status text NOT NULL,
    to_status text NOT NULL,
    wait text,
    code_for text[]
);
CREATE FUNCTION trips.cancellation_is_charged(trip trips.trips, rule trips.rules) RETURNS boolean
    LANGUAGE sql STABLE
    AS $$
    SELECT (trip.billing #> '{tariff,cancellation_fee}')::bigint > 0 AND trip.product <> 'delivery' AND (
        rule.action = 'no_show' OR (rule.actor = 'rider' AND trips.has_driver(trip.status) AND (
            SELECT now() >= at + flagfall.seconds(trip.billing #> '{tariff,free_cancel_s}')
                   AND (trip.status = 'arrived' OR now() < interval '5 minutes' + greatest(
                        at + flagfall.seconds(coalesce(match -> 'pickup_eta_s', '600')), trip.ready_at))
            FROM trips.events WHERE trip_id = trip.id AND status = 'accepted' ORDER BY version DESC LIMIT 1)))
$$;
CREATE FUNCTION trips.census(jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN flagfall.answer('ok', (
        WITH cities AS (
            SELECT city, count(waiting_since) AS waiting, count(DISTINCT driver_id) AS driven,
                   min(waiting_since) AS waiting_since
            FROM trips.trips, LATERAL (
                SELECT CASE WHEN status = 'searching' AND (ready_at > now()) IS NOT TRUE
                            THEN greatest(status_since, ready_at) END) AS wait (waiting_since)
            WHERE trips.is_under_way(status) GROUP BY city)
        SELECT jsonb_build_object(
            'trips_waiting', coalesce(sum(waiting), 0),
            'drivers_on_trips', coalesce(sum(driven), 0),
            'longest_wait_s', flagfall.age_s(min(waiting_since)),
            'offers_pending', (SELECT count(*) FROM trips.offers WHERE status = 'pending'),
            'alarms_open', (SELECT count(*) FROM trips.alarms WHERE closed_at IS NULL),
            'outbox_backlog', (SELECT count(*) FROM (SELECT FROM trips.outbox LIMIT 100000) AS backlog),
            'outbox_lag_s', flagfall.age_s(least(
                (SELECT created_at FROM trips.outbox WHERE NOT can_wait ORDER BY can_wait, id LIMIT 1),
                (SELECT created_at FROM trips.outbox WHERE can_wait ORDER BY can_wait, id LIMIT 1))),
            'event_lag_s', flagfall.age_s((SELECT min(trips.sink_waiting_since(id)) FROM trips.sinks)),
            'lacks_standby', current_setting('synchronous_standby_names') <> ''
                AND current_setting('synchronous_commit') NOT IN ('off', 'local')
                AND NOT EXISTS (SELECT FROM pg_stat_replication),
            'cities', coalesce(jsonb_object_agg(
                city, jsonb_build_object('trips_waiting', waiting, 'drivers_on_trips', driven)), '{}'))
        FROM cities));
END
$$;
CREATE FUNCTION trips.city_activity(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    since timestamptz := date_trunc('minute', now()) - interval '59 minutes';
    least_id uuid := rpad(lpad(to_hex((extract(epoch FROM since) * 1000)::bigint), 12, '0'), 32, '0');
BEGIN
    RETURN flagfall.answer('ok', jsonb_build_object('minutes', ARRAY(
        SELECT jsonb_build_object(
            'at', flagfall.rfc3339(minute), 'requested', count(*),
            'completed', count(*) FILTER (WHERE status = 'completed'),
            'canceled', count(*) FILTER (WHERE status = 'canceled'),
            'expired', count(*) FILTER (WHERE status = 'expired'), 'fares', sum(trips.amount_due(trip)))
        FROM (SELECT trip, status, city, date_trunc('minute', created_at) AS minute FROM trips.trips AS trip
              WHERE id >= least_id ORDER BY id DESC LIMIT 50000) AS newest
        WHERE city = command ->> 'city' GROUP BY minute ORDER BY minute)));
END
$$;
CREATE FUNCTION trips.code_try(trip trips.trips, given text) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    tried text[] := coalesce(trip.wrong_codes, '{}');
BEGIN
    IF cardinality(tried) >= 5 THEN
        RETURN flagfall.answer('code_locked');
    ELSIF given IS NULL THEN
        RETURN flagfall.refuse('wrong_code', 'This step needs the customer''s code.');
    ELSIF given = trip.code THEN
        RETURN NULL;
    END IF;
    tried := array_remove(tried, given) || given;
    UPDATE trips.trips SET wrong_codes = tried WHERE id = trip.id;
    RETURN flagfall.refuse('wrong_code', format('That is not the code. Tries left: %s.', 5 - cardinality(tried)));
END
$$;
CREATE FUNCTION trips.deadlines_fire(jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    offers  integer;
    due     record;
    steps   jsonb[] := '{}';
BEGIN
    WITH lapsed AS (
        UPDATE trips.offers SET status = 'expired', refusal = 'offer_expired'
        WHERE id = ANY (ARRAY(SELECT id FROM trips.offers WHERE status = 'pending' AND expires_at <= now()
                              ORDER BY expires_at LIMIT 500 FOR UPDATE SKIP LOCKED))
        RETURNING driver_id, match)
    INSERT INTO trips.outbox (driver_id, ends_turn) SELECT driver_id, match ->> 'reason' = 'queue' IS TRUE FROM lapsed;
    GET DIAGNOSTICS offers = ROW_COUNT;
    -- A driver who is looking at an offer gets the whole window, even past the search's end.
    FOR due IN SELECT id, status FROM trips.trips
               WHERE deadline_at <= now() AND NOT trips.has_driver(status) AND trips.offers_pending(id, NULL) = '{}'
               LIMIT 200 FOR NO KEY UPDATE SKIP LOCKED LOOP
        CONTINUE WHEN trips.offers_pending(due.id, NULL) <> '{}';
        steps := steps || trips.timer_apply(due.id, due.status);
    END LOOP;
    -- Those of cities that have gone. No demand window is longer.
    DELETE FROM trips.recent_pickups WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM trips.recent_pickups WHERE at < now() - interval '1 hour'
        ORDER BY at LIMIT 500 FOR UPDATE SKIP LOCKED));
    RETURN flagfall.answer('ok',
        jsonb_build_object('more', trips.keys_forget() OR offers = 500 OR cardinality(steps) = 200),
        CASE WHEN offers > 0 OR array_remove(steps, NULL) <> '{}' THEN jsonb_build_object(
            'steps', array_remove(steps, NULL),
            'closed_offers', jsonb_build_object('expired', offers)) END);
END
$$;
CREATE FUNCTION trips.deliveries_claim(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    room    jsonb := command -> 'room';
    sink    trips.sinks;
    claimed jsonb[] := '{}';
BEGIN
    PERFORM flagfall.commit_lazily();
    PERFORM pg_advisory_xact_lock_shared(hashtext('trips.deliveries')); -- see flagfall.events_redact()
    IF command -> 'results' <> '[]' THEN
        PERFORM trips.deliveries_settle(command -> 'results');
    END IF;
    FOR sink IN SELECT * FROM trips.sinks WHERE NOT disabled AND room ? kind LOOP
        WITH due AS (
            UPDATE trips.deliveries SET due_at = now() + interval '30 s' WHERE id = ANY (ARRAY(
                SELECT id FROM trips.deliveries WHERE sink_id = sink.id AND due_at <= now() ORDER BY due_at, id
                LIMIT coalesce(room -> sink.id::text, room -> sink.kind)::integer FOR UPDATE SKIP LOCKED))
            RETURNING id, event_id, subject_id, type, payload)
        SELECT claimed || jsonb_build_object('id', sink.id, 'kind', sink.kind, 'url', sink.url, 'secret', sink.secret,
                                             'deliveries', jsonb_agg(due ORDER BY id))
        INTO claimed FROM due;
    END LOOP;
    RETURN flagfall.answer('ok', to_jsonb(claimed));
END
$$;
CREATE FUNCTION trips.deliveries_settle(results jsonb) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    pauses constant interval[] := '{1 s, 5 s, 30 s, 5 min, 30 min, 2 h, 5 h, 10 h, 24 h, 24 h}';
BEGIN
    WITH result AS (
        SELECT * FROM jsonb_to_recordset(results) AS (id bigint, error text, gone boolean)
    ), taken AS (
        DELETE FROM trips.deliveries WHERE id = ANY (ARRAY(SELECT id FROM result WHERE error IS NULL))
    ), failed AS (
        UPDATE trips.deliveries AS delivery
        SET attempts = attempts + 1, error = result.error, due_at = now() + pauses[attempts + 1] * (1 + random() / 4)
        FROM result WHERE delivery.id = result.id AND result.error IS NOT NULL RETURNING sink_id, gone)
    UPDATE trips.sinks SET disabled = true WHERE id IN (SELECT sink_id FROM failed WHERE gone);
END
$$;
CREATE FUNCTION trips.demand_read(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    named text := command ->> 'city';
    most  integer := command -> 'limit';
BEGIN
    PERFORM flagfall.commit_lazily();
    DELETE FROM trips.recent_pickups WHERE city = named AND at < now() - flagfall.seconds(command -> 'window_s');
    RETURN flagfall.answer('ok', jsonb_build_object(
        'pickups', ARRAY(
            SELECT jsonb_build_object('place', jsonb_build_object('lat', lat, 'lon', lon), 'age_s', flagfall.age_s(at))
            FROM trips.recent_pickups WHERE city = named ORDER BY at DESC LIMIT most),
        'arrivals', ARRAY(
            SELECT jsonb_build_object('place', (stops -> -1) - '{trip_id, kind}'::text[],
                                      'in_s', extract(epoch FROM ends_at - now()))
            FROM (SELECT driver_id, max(status_since + flagfall.seconds(ride -> 'duration_s')) AS ends_at
                  FROM trips.trips WHERE city = named AND status = 'in_progress'
                  GROUP BY driver_id ORDER BY ends_at LIMIT most) AS loaded
            JOIN trips.drivers ON id = driver_id)));
END
$$;
CREATE FUNCTION trips.driver_get(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    named  text := coalesce(command ->> 'driver_id', command #>> '{caller,id}');
    driver trips.drivers;
BEGIN
    SELECT * INTO driver FROM trips.drivers WHERE id = named;
    IF NOT FOUND THEN
        driver := ROW(named, true, NULL, '[]', 0);
    END IF;
    RETURN flagfall.answer('ok', trips.driver_json(driver));
END
$$;
CREATE FUNCTION trips.driver_has_room(driver text, for_exclusive boolean) RETURNS boolean
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN (SELECT count(*) = 0 OR (count(*) < 5 AND NOT for_exclusive AND NOT bool_or(exclusive))
            FROM trips.offers WHERE driver_id = driver AND status = 'pending');
END
$$;
CREATE TABLE trips.drivers (
    id text NOT NULL COLLATE pg_catalog."C",
    online boolean DEFAULT true NOT NULL,
    vehicle jsonb,
    stops jsonb DEFAULT '[]'::jsonb NOT NULL,
    stops_version bigint DEFAULT 0 NOT NULL
)
WITH (fillfactor='70');
CREATE FUNCTION trips.driver_json(driver trips.drivers) RETURNS jsonb
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN (SELECT to_jsonb(work) - 'product' || jsonb_build_object(
                'id', driver.id, 'online', driver.online, 'suspended', trips.is_suspended(driver.id),
                'vehicle', trips.vehicle_of(driver), 'stops', driver.stops, 'stops_version', driver.stops_version)
                || trips.reputation('rating', driver.id, 'driver')
            FROM trips.driver_work(driver.id) AS work);
END
$$;
CREATE FUNCTION trips.driver_list(command jsonb) RETURNS flagfall.result
    LANGUAGE sql STABLE
    AS $$
    SELECT flagfall.page(command, 'drivers', ARRAY(
        SELECT trips.driver_json(driver) FROM trips.drivers AS driver WHERE id > coalesce(command ->> 'after', '')
        ORDER BY id LIMIT (command -> 'limit')::integer + 1), 'id')
$$;
CREATE FUNCTION trips.driver_lock(driver_id text, is_real boolean) RETURNS trips.drivers
    LANGUAGE plpgsql
    AS $$
DECLARE
    driver trips.drivers;
BEGIN
    IF is_real THEN
        INSERT INTO trips.drivers (id) VALUES (driver_id) ON CONFLICT DO NOTHING;
    END IF;
    SELECT * INTO driver FROM trips.drivers WHERE id = driver_id FOR NO KEY UPDATE;
    RETURN driver;
END
$$;
CREATE FUNCTION trips.driver_put(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    driver      trips.drivers := trips.driver_lock(command #>> '{caller,id}', true);
    new_vehicle jsonb := nullif(command -> 'vehicle', trips.vehicle_of(driver));
    notes       jsonb := '{}';
BEGIN
    IF new_vehicle IS NOT NULL AND driver.stops <> '[]' THEN
        RETURN flagfall.refuse('driver_busy', 'The vehicle cannot change during a trip.');
    END IF;
    UPDATE trips.drivers SET online = (command -> 'online')::boolean, vehicle = coalesce(new_vehicle, vehicle)
    WHERE id = driver.id RETURNING * INTO driver;
    IF new_vehicle IS NOT NULL OR NOT driver.online THEN
        PERFORM trips.offers_lock(NULL, driver.id);
        notes := trips.offers_close(NULL, driver.id, NULL, 'driver_unavailable');
    END IF;
    INSERT INTO trips.outbox (driver_id, ends_turn) VALUES (driver.id, NOT driver.online);
    RETURN flagfall.answer('ok', trips.driver_json(driver), notes);
END
$$;
CREATE FUNCTION trips.driver_refusal(driver trips.drivers, trip trips.trips, offer trips.offers) RETURNS text
    LANGUAGE sql STABLE
    AS $$
    SELECT CASE
        WHEN offer.stops IS NULL AND driver.stops <> '[]' THEN 'driver_busy'
        WHEN offer.stops_version <> driver.stops_version THEN 'stops_changed'
        WHEN driver.online IS NOT TRUE OR driver.id = trip.rider_id OR trips.is_suspended(driver.id)
        THEN 'driver_unavailable'
        WHEN NOT (trip.ride #> '{needs,classes}' @> (trips.vehicle_of(driver) -> 'class')
                  AND trip.ride #> '{needs,seats}' <= trips.vehicle_of(driver) -> 'seats'
                  AND trip.ride #> '{needs,features}' <@ (trips.vehicle_of(driver) -> 'features'))
        THEN 'vehicle_unsuitable'
        WHEN offer.stops IS NOT NULL AND NOT trips.stops_fit(offer.stops, driver) THEN 'vehicle_full'
    END
$$;
CREATE FUNCTION trips.driver_states(ids text[], state_version bigint) RETURNS jsonb[]
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN ARRAY(
        SELECT jsonb_build_object(
            'id', named, 'version', state_version, 'vehicle', trips.vehicle_of(driver),
            'offers', work.offers, 'trips', work.trips, 'stops', (driver).stops,
            'carrying', work.product,
            'trip_ended_at', CASE WHEN work.product IS NULL THEN flagfall.rfc3339((
                SELECT max(status_since) FROM trips.trips
                WHERE driver_id = named AND NOT trips.is_open(status) AND status_since > now() - interval '1 hour')) END,
            'available', (driver).online IS NOT FALSE AND work.product IS DISTINCT FROM 'ride'
                         AND (SELECT 1 FROM trips.suspensions WHERE person_id = named) IS NULL,
            'reserved', work.offers <> '{}' AND NOT trips.driver_has_room(named, false))
        FROM unnest(ids) AS named,
        LATERAL (SELECT (SELECT stored FROM trips.drivers AS stored WHERE id = named) AS driver OFFSET 0) AS found,
        trips.driver_work(named) AS work);
END
$$;
CREATE FUNCTION trips.driver_work(driver text) RETURNS TABLE(offers jsonb[], trips jsonb[], product text)
    LANGUAGE sql STABLE
    AS $$
    SELECT
        ARRAY(SELECT (trip.ride - '{note, order}'::text[]) || jsonb_strip_nulls(jsonb_build_object(
                  'id', offer.id, 'trip_id', trip.id, 'pickup_distance_m', offer.distance_m, 'stops', offer.stops,
                  'bid', offer.bid,
                  'ready_at', flagfall.rfc3339(trip.ready_at), 'expires_at', flagfall.rfc3339(offer.expires_at)))
              FROM trips.offers AS offer JOIN trips.trips AS trip ON trip.id = offer.trip_id
              WHERE offer.driver_id = driver AND offer.status = 'pending' ORDER BY offer.id),
        coalesce(array_agg(jsonb_build_object('id', id, 'status', status, 'version', version)), '{}'), min(product)
    FROM trips.trips WHERE driver_id = driver AND trips.has_driver(status)
    OFFSET 0
$$;
CREATE FUNCTION trips.epoch_note(answer jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    watch  trips.geo_watch;
    known  text[];
    heard  text[] := string_to_array(answer ->> 'epoch', ' ');
    whole  boolean := answer -> 'whole' IS DISTINCT FROM 'false';
    is_new boolean;
BEGIN
    PERFORM flagfall.commit_lazily();
    SELECT * INTO watch FROM trips.geo_watch FOR UPDATE;
    known := string_to_array(watch.epoch, ' ');
    is_new := NOT heard <@ known;
    -- A shard that is down keeps its epoch, and nobody's silence counts meanwhile.
    UPDATE trips.geo_watch SET polled_at = now(),
        epoch = array_to_string(CASE WHEN whole THEN heard WHEN is_new THEN (heard || known)[:1000] ELSE known END, ' '),
        listening_since = CASE WHEN is_new OR NOT whole OR polled_at < now() - interval '2 s' THEN now()
                               ELSE listening_since END;
    IF NOT is_new THEN
        RETURN flagfall.answer('ok');
    END IF;
    -- One who is still waiting from the last time is not added again, however often epochs change.
    INSERT INTO trips.outbox (driver_id)
    SELECT driver_id FROM trips.trips WHERE trips.has_driver(status)
    UNION SELECT driver_id FROM trips.offers WHERE status = 'pending'
    EXCEPT SELECT driver_id FROM trips.outbox WHERE claimed_until = '-infinity' AND NOT can_wait;
    INSERT INTO trips.outbox (can_wait, driver_id)
    SELECT true, id FROM trips.drivers WHERE NOT online OR vehicle IS NOT NULL
    UNION ALL SELECT true, person_id FROM trips.suspensions
    EXCEPT SELECT true, driver_id FROM trips.outbox WHERE claimed_until = '-infinity';
    INSERT INTO trips.outbox (can_wait, driver_id)
    SELECT true, id FROM trips.drivers WHERE online AND vehicle IS NULL
    EXCEPT SELECT true, driver_id FROM trips.outbox WHERE claimed_until = '-infinity';
    RETURN flagfall.answer('ok', NULL, '{}');
END
$$;
CREATE FUNCTION trips.erasure_obstacle(person text) RETURNS text
    LANGUAGE sql STABLE
    AS $$
    WITH theirs AS (SELECT id, status, status_since FROM trips.trips WHERE person IN (rider_id, driver_id, merchant_id))
    SELECT CASE
        WHEN EXISTS (SELECT FROM theirs WHERE trips.is_open(status)) THEN 'The person has a trip under way.'
        WHEN EXISTS (SELECT FROM trips.offers WHERE driver_id = person AND status = 'pending')
        THEN 'The person has an offer or a fare bid open.'
        WHEN EXISTS (SELECT FROM trips.alarms
                     WHERE closed_at IS NULL AND (person_id = person OR trip_id IN (SELECT id FROM theirs)))
        THEN 'An alarm on one of the person''s trips is open.'
        WHEN EXISTS (SELECT FROM theirs WHERE status_since > now() - interval '1 minute')
          OR (SELECT expires_at FROM trips.offers WHERE driver_id = person ORDER BY id DESC LIMIT 1) > now() - interval '1 minute'
        THEN 'The person had a trip or an offer within the last minute. Try again shortly.' END
$$;
CREATE FUNCTION trips.erasure_plan(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    person   text := command ->> 'person_id';
    obstacle text;
    batch    uuid[];
    is_last  boolean;
BEGIN
    PERFORM trips.driver_lock(person, false);
    obstacle := trips.erasure_obstacle(person);
    IF obstacle IS NOT NULL THEN
        RETURN flagfall.refuse('person_busy', obstacle);
    END IF;
    batch := trips.trips_of(person, flagfall.page_end('{}'), 25);
    is_last := batch = '{}' AND NOT EXISTS (SELECT FROM trips.offers WHERE driver_id = person);
    IF is_last THEN
        PERFORM trips.person_erase(person, command ->> 'pseudonym');
    END IF;
    RETURN flagfall.answer('ok', jsonb_build_object('person_id', person, 'spans', ARRAY(
        SELECT jsonb_build_object('driver_id', driver_id, 'since', at, 'till', (
            SELECT min(at) FROM trips.events
            WHERE trip_id = taken.trip_id AND version > taken.version AND NOT trips.has_driver(status)))
        FROM trips.events AS taken WHERE trip_id = ANY (batch) AND status = 'accepted' AND driver_id <> person)),
        CASE WHEN NOT is_last THEN command || jsonb_build_object('trips', batch) END);
END
$$;
CREATE FUNCTION trips.failure_list(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    sink uuid := flagfall.as_id(command ->> 'id');
BEGIN
    IF NOT EXISTS (SELECT FROM trips.sinks WHERE id = sink) THEN
        RETURN flagfall.answer('not_found');
    END IF;
    RETURN flagfall.page(command, 'failures', ARRAY(
        SELECT jsonb_build_object('id', id::text, 'event_id', event_id, 'type', type, 'attempts', attempts, 'error', error,
                                  'created_at', flagfall.rfc3339(created_at), 'next_attempt_at', flagfall.rfc3339(due_at))
        FROM trips.deliveries
        WHERE sink_id = sink AND error IS NOT NULL AND id > coalesce((command ->> 'after')::bigint, 0)
        ORDER BY deliveries.id LIMIT (command -> 'limit')::integer + 1), 'id');
END
$$;
CREATE FUNCTION trips.fare_lines(trip trips.trips) RETURNS TABLE(kind text, amount bigint)
    LANGUAGE plpgsql IMMUTABLE
    AS $$
DECLARE
    tariff   jsonb := trip.billing -> 'tariff';
    way      jsonb := coalesce(trip.billing -> 'meter', trip.ride);
    by_metre numeric := (tariff -> 'per_km')::numeric * (way -> 'distance_m')::numeric / 1000;
    base     bigint := tariff -> 'base';
    timed    bigint := base + round(by_metre + (tariff -> 'per_minute')::numeric * (way -> 'duration_s')::numeric / 60);
    whole    bigint := coalesce((trip.billing -> 'fixed')::bigint, greatest(timed, (tariff -> 'minimum')::bigint));
    surged   numeric := whole * (trip.ride -> 'surge')::numeric;
BEGIN
    IF trip.billing ? 'fixed' THEN
        RETURN QUERY SELECT CASE WHEN trip.ride ? 'bidding' THEN 'agreed_fare' ELSE 'flat_fare' END, whole;
    ELSE
        RETURN QUERY VALUES ('base', base), ('distance', round(by_metre)::bigint),
                            ('time', timed - base - round(by_metre)::bigint), ('minimum', whole - timed);
    END IF;
    RETURN QUERY VALUES ('surge', round(surged)::bigint - whole), ('pool_discount', (
        round(surged * (100 - coalesce((trip.ride #> '{pool,discount_percent}')::integer, 0)) / 100)
        - round(surged))::bigint);
END
$$;
CREATE FUNCTION trips.has_driver(status text) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    RETURN (status = ANY (ARRAY['accepted'::text, 'arrived'::text, 'in_progress'::text]));
CREATE FUNCTION trips.is_open(status text) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    RETURN (status = ANY (ARRAY['ordered'::text, 'scheduled'::text, 'searching'::text, 'accepted'::text, 'arrived'::text, 'in_progress'::text]));
CREATE FUNCTION trips.is_suspended(person text) RETURNS boolean
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN EXISTS (SELECT FROM trips.suspensions WHERE person_id = person);
END
$$;
CREATE FUNCTION trips.is_under_way(status text) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    RETURN (status = ANY (ARRAY['searching'::text, 'accepted'::text, 'arrived'::text, 'in_progress'::text]));
CREATE FUNCTION trips.key_lookup(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    who   text := flagfall.key_owner(command);
    given text := command #>> '{idempotency,key}';
    first trips.idempotency_keys;
BEGIN
    IF given IS NULL THEN
        RETURN NULL;
    END IF;
    PERFORM pg_advisory_xact_lock(hashtext(who), hashtext(given));
    SELECT * INTO first FROM trips.idempotency_keys WHERE caller = who AND key = given;
    IF first.fingerprint <> command #>> '{idempotency,fingerprint}' THEN
        RETURN flagfall.answer('idempotency_mismatch');
    END IF;
    RETURN flagfall.answer(first.outcome, first.body::jsonb);
END
$$;
CREATE FUNCTION trips.key_replay(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    first flagfall.result := trips.key_lookup(command);
BEGIN
    RETURN CASE WHEN first.outcome IS NULL THEN flagfall.answer('ok') ELSE first END;
END
$$;
CREATE FUNCTION trips.key_store(command jsonb, result flagfall.result) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF NOT command ? 'idempotency' THEN
        RETURN result;
    END IF;
    INSERT INTO trips.idempotency_keys VALUES (
        flagfall.key_owner(command), command #>> '{idempotency,key}',
        command #>> '{idempotency,fingerprint}', result.outcome, result.body) ON CONFLICT DO NOTHING;
    -- A batch locks no keys, and so may have taken this one. A retry will be told so.
    IF NOT FOUND THEN
        RAISE serialization_failure;
    END IF;
    RETURN result;
END
$$;
CREATE FUNCTION trips.keys_erase(person text, roles text[]) RETURNS void
    LANGUAGE plpgsql
    AS $_$
DECLARE
    role text;
BEGIN
    DELETE FROM trips.idempotency_keys
    WHERE caller IN ('rider ' || person, 'driver ' || person, 'merchant ' || person, 'operator ' || person);
    FOREACH role IN ARRAY roles LOOP
        DELETE FROM trips.idempotency_keys
        WHERE caller > role || ' ' AND caller < role || '!' AND strpos(body::text, to_jsonb(person)::text) > 0
          AND jsonb_path_exists(
              body::jsonb, '$.** ? (@.type() == "object").keyvalue() ? (@.key like_regex "_(id|by)$" && @.value == $person)',
              jsonb_build_object('person', person));
    END LOOP;
END
$_$;
CREATE FUNCTION trips.keys_forget() RETURNS boolean
    LANGUAGE plpgsql
    AS $$
DECLARE
    forgotten integer;
BEGIN
    DELETE FROM trips.idempotency_keys WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM trips.idempotency_keys WHERE created_at < now() - interval '25 hours'
        ORDER BY created_at LIMIT 500 FOR UPDATE SKIP LOCKED));
    GET DIAGNOSTICS forgotten = ROW_COUNT;
    RETURN forgotten = 500;
END
$$;
CREATE FUNCTION trips.line_kinds() RETURNS text[]
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT '{fare, agreed_fare, flat_fare, base, distance, time, minimum, surge, pool_discount, surcharge, waiting,
             voucher, cancellation}'::text[]
$$;
CREATE FUNCTION trips.merchant_orders(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN flagfall.answer('ok', jsonb_build_object('trips', ARRAY(
        SELECT trips.trip_json(trip, command -> 'caller') #- '{order,items}' FROM trips.trips AS trip
        WHERE merchant_id = command #>> '{caller,id}' AND trips.is_open(status) ORDER BY id LIMIT 500)));
END
$$;
CREATE FUNCTION trips.no_step(result flagfall.result) RETURNS trips.verdict
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT ROW(result, NULL, NULL)::trips.verdict
$$;
CREATE FUNCTION trips.offer_bid(trip trips.trips, command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    terms  jsonb := trip.ride -> 'bidding';
    amount jsonb := coalesce(command -> 'amount', terms -> 'price');
    offer  trips.offers;
BEGIN
    IF terms IS NULL THEN
        RETURN flagfall.refuse('illegal_transition', 'The trip has a fixed fare.');
    ELSIF amount NOT BETWEEN terms -> 'min' AND terms -> 'max' THEN
        RETURN flagfall.fault('amount', format('must be from %s to %s', terms -> 'min', terms -> 'max'));
    END IF;
    UPDATE trips.offers SET bid = amount::bigint, expires_at = now() + flagfall.seconds(trip.dispatch -> 'bid_s')
    WHERE id = flagfall.as_id(command ->> 'offer_id') AND refusal IS NULL AND expires_at > now() AND bid IS NULL
    RETURNING * INTO offer;
    IF NOT FOUND THEN
        RETURN flagfall.answer(coalesce((trips.offer_find(command)).refusal, 'offer_answered'));
    END IF;
    INSERT INTO trips.outbox (driver_id) VALUES (offer.driver_id);
    RETURN trips.key_store(command, flagfall.answer('accepted', trips.bid_json(offer, trip),
                                                    jsonb_build_object('bid_on', trip.id)));
END
$$;
CREATE FUNCTION trips.offer_create(trip trips.trips, candidate jsonb) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
DECLARE
    is_direct boolean := trip.dispatch ->> 'mode' = 'direct';
    spot      jsonb := candidate -> 'placing';
    driver    trips.drivers;
    offer     trips.offers;
BEGIN
    SELECT * INTO driver FROM trips.drivers WHERE id = candidate ->> 'id' FOR NO KEY UPDATE SKIP LOCKED;
    IF NOT FOUND THEN
        RETURN false;
    END IF;
    offer := ROW(flagfall.new_id(), trip.id, driver.id, 'pending', NULL, is_direct, (candidate -> 'distance_m')::float8,
                 now(), now() + flagfall.seconds(trip.dispatch -> 'offer_s'), candidate -> 'match', NULL, NULL, NULL);
    IF spot IS NOT NULL THEN
        offer.stops_version := spot -> 'stops_version';
        offer.stops := trips.stops_with(driver.stops, trip, (spot -> 'pickup_index')::integer,
                                        (spot -> 'dropoff_index')::integer);
    END IF;
    -- Either the driver gets an offer or geo-svc is out of date, so there is news for it both ways.
    INSERT INTO trips.outbox (driver_id) VALUES (driver.id);
    IF trips.driver_refusal(driver, trip, offer) IS NOT NULL OR NOT trips.driver_has_room(driver.id, is_direct) THEN
        RETURN false;
    END IF;
    INSERT INTO trips.offers SELECT offer.*;
    RETURN true;
END
$$;
CREATE FUNCTION trips.offer_decline(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    first flagfall.result := trips.key_lookup(command);
    offer trips.offers;
BEGIN
    IF first.outcome IS NOT NULL THEN
        RETURN first;
    END IF;
    UPDATE trips.offers SET status = 'declined', refusal = 'offer_answered'
    WHERE id = flagfall.as_id(command ->> 'offer_id') AND driver_id = command #>> '{caller,id}'
      AND refusal IS NULL AND expires_at > now()
    RETURNING * INTO offer;
    IF NOT FOUND THEN
        RETURN flagfall.answer((trips.offer_find(command)).refusal);
    END IF;
    INSERT INTO trips.outbox (driver_id, ends_turn) VALUES (offer.driver_id, offer.match ->> 'reason' = 'queue' IS TRUE);
    RETURN trips.key_store(command, flagfall.answer('ok',
        jsonb_build_object('id', offer.id, 'trip_id', offer.trip_id, 'status', offer.status),
        '{"closed_offers": {"declined": 1}}'));
END
$$;
CREATE FUNCTION trips.offer_find(command jsonb) RETURNS trips.offers
    LANGUAGE plpgsql
    AS $$
DECLARE
    offer trips.offers;
    owner text;
BEGIN
    SELECT * INTO offer FROM trips.offers WHERE id = flagfall.as_id(command ->> 'offer_id');
    owner := offer.driver_id;
    IF command #>> '{caller,role}' = 'rider' THEN
        owner := (SELECT rider_id FROM trips.trips WHERE id = offer.trip_id AND offer.bid IS NOT NULL);
    END IF;
    IF owner IS DISTINCT FROM command #>> '{caller,id}' THEN
        offer.refusal := 'not_found';
    ELSIF offer.status = 'pending' AND offer.expires_at <= now() THEN
        offer.refusal := 'offer_expired';
    END IF;
    RETURN offer;
END
$$;
CREATE FUNCTION trips.offers_close(trip uuid, driver text, accepted uuid, why text) RETURNS jsonb
    LANGUAGE plpgsql
    AS $$
DECLARE
    pending uuid[] := trips.offers_pending(trip, driver);
    notes   jsonb;
BEGIN
    WITH closed AS (
        UPDATE trips.offers
        SET status = CASE WHEN id = accepted THEN 'accepted' ELSE 'withdrawn' END,
            refusal = CASE WHEN id = accepted THEN 'offer_answered' WHEN trip_id = trip THEN 'offer_taken' ELSE why END
        WHERE id = ANY (pending) AND refusal IS NULL
        RETURNING id, driver_id, status, refusal, bid
    ), told AS (
        INSERT INTO trips.outbox (driver_id) SELECT driver_id FROM closed WHERE driver_id IS DISTINCT FROM driver
    )
    SELECT jsonb_build_object(
        'taken', jsonb_object_agg(id, driver_id) FILTER (WHERE refusal = 'offer_taken' AND bid IS NULL),
        'closed_offers', jsonb_build_object('accepted', count(*) FILTER (WHERE status = 'accepted'),
                                            'withdrawn', count(*) FILTER (WHERE status = 'withdrawn')))
    INTO notes FROM closed;
    RETURN notes;
END
$$;
CREATE FUNCTION trips.offers_create(round jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $_$
DECLARE
    proposal  jsonb;
    candidate jsonb;
    trip      trips.trips;
    excluded  text[];
    is_first  boolean;
    drivers   integer;
    made      integer := 0;
    offered   jsonb[] := '{}';
BEGIN
    INSERT INTO trips.drivers (id)
    SELECT DISTINCT id #>> '{}' FROM jsonb_path_query(round, '$.proposals[*].drivers[*].id') AS id
    ORDER BY 1 ON CONFLICT DO NOTHING;
    FOR proposal IN SELECT jsonb_array_elements(round -> 'proposals') LOOP
        SELECT * INTO trip FROM trips.trips WHERE id = flagfall.as_id(proposal ->> 'trip_id')
        FOR NO KEY UPDATE SKIP LOCKED;
        CONTINUE WHEN NOT FOUND OR trip.status <> 'searching' OR trip.deadline_at <= now()
            OR trips.offers_pending(trip.id, NULL) <> '{}';
        excluded := trips.trip_excluded(trip.id);
        is_first := trip.version = 1 AND NOT EXISTS (SELECT FROM trips.offers WHERE trip_id = trip.id);
        drivers := 0;
        FOR candidate IN SELECT jsonb_array_elements(proposal -> 'drivers') LOOP
            CONTINUE WHEN candidate ->> 'id' = ANY (excluded);
            CONTINUE WHEN NOT trips.offer_create(trip, candidate);
            drivers := drivers + 1;
            EXIT WHEN trip.dispatch ->> 'mode' = 'direct';
        END LOOP;
        CONTINUE WHEN drivers = 0;
        made := made + drivers;
        offered := offered || jsonb_build_object('trip_id', trip.id, 'drivers', drivers,
            'waited_s', CASE WHEN is_first THEN flagfall.age_s(trip.created_at)::text END);
    END LOOP;
    RETURN flagfall.answer('ok', jsonb_build_object('made', made), jsonb_build_object('offered', offered));
END
$_$;
CREATE FUNCTION trips.offers_lock(trip uuid, driver text) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    pending uuid[] := trips.offers_pending(trip, driver);
BEGIN
    PERFORM FROM trips.offers WHERE id = ANY (pending) ORDER BY id FOR UPDATE;
END
$$;
CREATE FUNCTION trips.offers_pending(trip uuid, driver text) RETURNS uuid[]
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN ARRAY(SELECT id FROM trips.offers WHERE trip_id = trip AND refusal IS NULL
                 UNION SELECT id FROM trips.offers WHERE driver_id = driver AND status = 'pending');
END
$$;
CREATE FUNCTION trips.outbox_claim(jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    ids     bigint[];
    drivers text[];
    turns   jsonb; -- when each driver lost their place in any queue
    resent  boolean; -- whether any are there because Redis has lost something
    version bigint;
BEGIN
    PERFORM flagfall.commit_lazily();
    -- One claim at a time, so that a later view of a driver always has the higher version.
    PERFORM pg_advisory_xact_lock(hashtext('trips.outbox'));
    WITH claimed AS (
        UPDATE trips.outbox SET claimed_until = now() + interval '2 s'
        WHERE ctid = ANY (ARRAY(SELECT ctid FROM trips.outbox WHERE claimed_until < now()
                                ORDER BY can_wait, id LIMIT 500 FOR UPDATE SKIP LOCKED))
        RETURNING id, driver_id, ends_turn, created_at, can_wait)
    SELECT array_agg(id), array_agg(DISTINCT driver_id),
           jsonb_object_agg(driver_id, created_at ORDER BY id) FILTER (WHERE ends_turn), bool_or(can_wait)
    INTO ids, drivers, turns, resent FROM claimed;
    IF ids IS NULL THEN
        RETURN flagfall.answer('not_found');
    END IF;
    -- The clock keeps versions rising even in a database that was restored from a backup.
    version := setval('trips.state_versions', greatest(
        nextval('trips.state_versions'), extract(epoch FROM clock_timestamp()) * 1000)::bigint);
    RETURN flagfall.answer('ok',
        jsonb_build_object('drivers', trips.driver_states(drivers, version), 'resent', resent)
            || CASE WHEN turns IS NULL THEN '{}' ELSE jsonb_build_object('turns', turns) END,
        jsonb_build_object('ids', ids, 'more', cardinality(ids) = 500));
END
$$;
CREATE FUNCTION trips.outbox_clear(claim jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM flagfall.commit_lazily();
    DELETE FROM trips.outbox
    WHERE can_wait IN (false, true) AND id = ANY (ARRAY(SELECT jsonb_array_elements(claim -> 'ids')::bigint));
    RETURN flagfall.answer('ok');
END
$$;
CREATE FUNCTION trips.period_csv(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    hitch flagfall.result := trips.period_refusal(command);
    size  integer := command -> 'limit';
    ended trips.trips[];
BEGIN
    IF hitch.outcome IS NOT NULL THEN
        RETURN hitch;
    END IF;
    ended := ARRAY(SELECT trip FROM trips.period_trips(command, size + 1) AS trip);
    RETURN flagfall.answer('ok', jsonb_build_object(
        'next', CASE WHEN cardinality(ended) > size THEN (ended[size]).id END,
        'csv', 'trip_id,ended_local,ended_at,status,product,rider_id,driver_id,plate,distance_m,currency,'
            || array_to_string(trips.line_kinds(), ',') || E',total\r\n' || array_to_string(ARRAY(
                SELECT trips.trip_csv(trip, command ->> 'timezone') FROM unnest(ended[:size]) AS trip), '')));
END
$$;
CREATE FUNCTION trips.period_refusal(command jsonb) RETURNS flagfall.result
    LANGUAGE sql STABLE
    AS $$
    SELECT CASE
        WHEN command ? 'driver_id' AND flagfall.person_named(command, 'driver_id') IS NULL THEN flagfall.answer('not_found')
        WHEN NOT command ? 'timezone' THEN flagfall.fault('city', 'must name a city')
        WHEN (command ->> 'to')::date - (command ->> 'from')::date NOT BETWEEN 0 AND 365
        THEN flagfall.fault('to', 'must be from 0 to 365 days after `from`') END
$$;
CREATE FUNCTION trips.period_trips(command jsonb, most integer) RETURNS SETOF trips.trips
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_custom_plan'
    AS $$
DECLARE
    driver   text := flagfall.person_named(command, 'driver_id');
    place    text := command ->> 'city';
    since    timestamptz := (command ->> 'from')::timestamp AT TIME ZONE (command ->> 'timezone');
    till     timestamptz := ((command ->> 'to')::date + 1)::timestamp AT TIME ZONE (command ->> 'timezone');
    after_id uuid := coalesce(flagfall.as_id(command ->> 'after'), '00000000-0000-0000-0000-000000000000');
BEGIN
    since := greatest(since, (SELECT status_since FROM trips.trips WHERE id = after_id));
    RETURN QUERY SELECT * FROM trips.trips
    WHERE NOT trips.is_open(status) AND city = place AND (driver IS NULL OR driver_id = driver)
      AND (status_since, id) > (since, after_id) AND status_since < till
    ORDER BY status_since, id LIMIT most;
END
$$;
CREATE FUNCTION trips.person_erase(person text, alias text) RETURNS void
    LANGUAGE sql
    AS $$
    SELECT flagfall.events_redact(ARRAY(SELECT trip_id FROM trips.events WHERE status = 'accepted' AND driver_id = person
                                        UNION SELECT id FROM trips.alarms WHERE person IN (person_id, closed_by)));
    DELETE FROM trips.idempotency_keys WHERE body ->> 'driver_id' = person AND caller = ANY (ARRAY(
        SELECT other.actor || ' ' || other.actor_id FROM trips.events AS taken JOIN trips.events AS other USING (trip_id)
        WHERE taken.status = 'accepted' AND taken.driver_id = person));
    UPDATE trips.events SET driver_id = alias, reason = NULL, actor_id = flagfall.renamed(actor_id, person, alias)
    WHERE driver_id = person
      AND trip_id IN (SELECT trip_id FROM trips.events WHERE status = 'accepted' AND driver_id = person);
    UPDATE trips.events SET actor_id = alias, reason = NULL WHERE actor = 'operator' AND actor_id = person;
    UPDATE trips.alarms SET person_id = alias, position = NULL, note = NULL, resolution = NULL, version = version + 1
    WHERE person_id = person;
    UPDATE trips.alarms SET closed_by = alias, version = version + 1 WHERE closed_by = person;
    UPDATE trips.vouchers SET rider_id = alias WHERE rider_id = person;
    UPDATE trips.suspensions SET suspended_by = alias WHERE suspended_by = person;
    SELECT trips.audit_erase(person, alias);
    DELETE FROM trips.suspensions WHERE person_id = person;
    DELETE FROM trips.reputations WHERE person_id = person;
    DELETE FROM trips.recent_pickups WHERE rider_id = person;
    DELETE FROM trips.outbox WHERE driver_id = person;
    DELETE FROM trips.drivers WHERE id = person;
    SELECT trips.keys_erase(person, '{operator}');
$$;
CREATE FUNCTION trips.person_export(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    person text := command ->> 'person_id';
    below  uuid := flagfall.page_end(command);
    most   integer := (command -> 'limit')::integer + 1;
    items  jsonb[];
BEGIN
    CASE command ->> 'part'
    WHEN 'profile' THEN
        items := ARRAY[jsonb_build_object(
            'id', person, 'driver', (SELECT trips.driver_json(driver) FROM trips.drivers AS driver WHERE id = person),
            'suspension', (SELECT trips.suspension_json(held) - 'suspended_by' FROM trips.suspensions AS held
                           WHERE person_id = person)) || trips.reputation('rider_rating', person, 'rider')];
    WHEN 'trips' THEN
        items := ARRAY(SELECT trips.trip_exported(trip, person) FROM trips.trips AS trip
                       WHERE id = ANY (trips.trips_of(person, below, most)) ORDER BY id DESC);
    WHEN 'offers' THEN
        items := ARRAY(SELECT jsonb_build_object('id', id, 'trip_id', trip_id, 'status', status, 'bid', bid,
                                                 'pickup_distance_m', distance_m, 'created_at', flagfall.rfc3339(created_at))
                       FROM trips.offers WHERE driver_id = person AND id < below ORDER BY id DESC LIMIT most);
    WHEN 'alarms' THEN
        items := ARRAY(SELECT trips.alarm_json(alarm) - '{closed_by, resolution}'::text[] FROM trips.alarms AS alarm
                       WHERE person_id = person AND id < below ORDER BY id DESC LIMIT most);
    ELSE
        RETURN flagfall.answer('accepted', command - 'caller');
    END CASE;
    RETURN flagfall.page(command, 'items', items, 'id');
END
$$;
CREATE FUNCTION trips.plans_read(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql STABLE
    AS $$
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
CREATE TABLE trips.ratings (
    trip_id uuid NOT NULL,
    given_by text NOT NULL,
    stars integer NOT NULL,
    comment text,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT ratings_given_by_check CHECK ((given_by = ANY (ARRAY['rider'::text, 'driver'::text]))),
    CONSTRAINT ratings_stars_check CHECK (((stars >= 1) AND (stars <= 5)))
);
CREATE FUNCTION trips.rating_json(rating trips.ratings) RETURNS jsonb
    LANGUAGE sql STABLE
    AS $$
    SELECT to_jsonb(rating) || jsonb_build_object('created_at', flagfall.rfc3339(rating.created_at))
$$;
CREATE FUNCTION trips.rating_list(command jsonb) RETURNS flagfall.result
    LANGUAGE sql STABLE
    AS $$
    SELECT coalesce((
        SELECT flagfall.answer('ok', jsonb_build_object('ratings', ARRAY(
            SELECT trips.rating_json(rating) FROM trips.ratings AS rating
            WHERE trip_id = trip.id AND command #>> '{caller,role}' IN (given_by, 'operator') ORDER BY given_by)))
        FROM trips.trips AS trip
        WHERE id = flagfall.as_id(command ->> 'trip_id') AND trips.trip_is_for(trip, command -> 'caller')
    ), flagfall.answer('not_found'))
$$;
CREATE FUNCTION trips.rating_put(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    side   text := command #>> '{caller,role}';
    trip   trips.trips;
    rating trips.ratings;
BEGIN
    SELECT * INTO trip FROM trips.trips WHERE id = flagfall.as_id(command ->> 'trip_id') FOR SHARE;
    IF NOT trips.trip_is_for(trip, command -> 'caller') THEN
        RETURN flagfall.answer('not_found');
    ELSIF trip.status <> 'completed' THEN
        RETURN flagfall.refuse('wrong_status', 'Only a completed trip can be rated.');
    ELSIF trip.ride ? 'erased' THEN
        RETURN flagfall.refuse('wrong_status', 'The trip''s details have been erased.');
    END IF;
    INSERT INTO trips.ratings VALUES (trip.id, side, (command -> 'stars')::integer, command ->> 'comment')
    ON CONFLICT DO NOTHING RETURNING * INTO rating;
    IF NOT FOUND THEN
        SELECT * INTO rating FROM trips.ratings WHERE trip_id = trip.id AND given_by = side
           AND stars = (command -> 'stars')::integer AND comment IS NOT DISTINCT FROM command ->> 'comment';
        RETURN CASE WHEN FOUND THEN flagfall.answer('created', trips.rating_json(rating))
                    ELSE flagfall.answer('already_rated') END;
    END IF;
    INSERT INTO trips.reputations AS old
    VALUES (CASE side WHEN 'rider' THEN trip.driver_id ELSE trip.rider_id END,
            CASE side WHEN 'rider' THEN 'driver' ELSE 'rider' END, 1, rating.stars)
    ON CONFLICT (person_id, role) DO UPDATE SET count = old.count + 1, stars = old.stars + excluded.stars,
        shown_stars = CASE WHEN old.count % 5 = 4 THEN old.stars + excluded.stars ELSE old.shown_stars END;
    RETURN flagfall.answer('created', trips.rating_json(rating));
END
$$;
CREATE FUNCTION trips.reputation(name text, person text, rated_as text, exact boolean DEFAULT false) RETURNS jsonb
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN coalesce((
        SELECT jsonb_build_object(name, jsonb_build_object(
            'count', counted, 'average', round(CASE WHEN exact THEN stars ELSE shown_stars END::numeric / counted, 2)))
        FROM trips.reputations, LATERAL (SELECT CASE WHEN exact THEN count ELSE count / 5 * 5 END AS counted) AS shown
        WHERE person_id = person AND role = rated_as AND counted > 0), '{}');
END
$$;
CREATE FUNCTION trips.reputation_get(command jsonb) RETURNS flagfall.result
    LANGUAGE sql STABLE
    AS $$
    SELECT CASE WHEN person IS NULL THEN flagfall.answer('not_found') ELSE flagfall.answer(
        'ok', trips.reputation('rider', person, 'rider', exact) || trips.reputation('driver', person, 'driver', exact)) END
    FROM flagfall.person_named(command, 'person_id') AS person,
         LATERAL (SELECT command #>> '{caller,role}' = 'operator' AS exact) AS viewer
$$;
CREATE FUNCTION trips.round_read(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    asker text := command ->> 'holder';
BEGIN
    PERFORM flagfall.commit_lazily();
    INSERT INTO trips.leases AS lease
    SELECT DISTINCT city, asker, now() + interval '3 s' FROM trips.trips
    WHERE status = 'searching' AND NOT command ? 'after' ORDER BY city
    ON CONFLICT (city) DO UPDATE SET holder = asker, expires_at = excluded.expires_at
    WHERE lease.holder = asker OR lease.expires_at <= now();
    RETURN flagfall.page(command, 'trips', ARRAY(
        SELECT jsonb_build_object(
            'id', id, 'city', city, 'queue', ride -> 'queue',
            'product', product, 'pickup', ride -> 'pickup', 'dropoff', ride -> 'dropoff',
            'needs', ride -> 'needs', 'duration_s', ride -> 'duration_s', 'dispatch', dispatch,
            'pool', ride -> 'pool', 'delivery', ride -> 'delivery', 'ready_s', extract(epoch FROM ready_at - now()),
            'searched_s', greatest(0, extract(epoch FROM now() - status_since)), 'excluded', trips.trip_excluded(id))
        FROM trips.trips
        WHERE status = 'searching' AND deadline_at > now()
          AND id > coalesce(flagfall.as_id(command ->> 'after'), '00000000-0000-0000-0000-000000000000')
          AND city IN (SELECT city FROM trips.leases WHERE holder = asker)
          AND trips.offers_pending(id, NULL) = '{}'
        ORDER BY id LIMIT (command -> 'limit')::integer + 1), 'id');
END
$$;
CREATE FUNCTION trips.silence_claim(jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    claimed jsonb;
BEGIN
    PERFORM flagfall.commit_lazily();
    WITH due AS (
        UPDATE trips.trips SET deadline_at = now() + interval '2 s'
        WHERE id = ANY (ARRAY(SELECT id FROM trips.trips WHERE deadline_at <= now() AND trips.has_driver(status)
                              ORDER BY deadline_at LIMIT 500 FOR NO KEY UPDATE SKIP LOCKED))
        RETURNING id, version, driver_id)
    SELECT jsonb_build_object('trips', jsonb_object_agg(id, version), 'drivers', jsonb_agg(driver_id))
    INTO claimed FROM due;
    RETURN flagfall.answer('ok', claimed);
END
$$;
CREATE FUNCTION trips.silence_judge(look jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    listening timestamptz := coalesce((
        SELECT listening_since FROM trips.geo_watch
        WHERE epoch = look ->> 'epoch' AND look -> 'partial' IS DISTINCT FROM 'true'
          AND polled_at > now() - interval '2 s'), now());
    trip  trips.trips;
    heard timestamptz;
    steps jsonb[] := '{}';
BEGIN
    FOR trip IN SELECT * FROM trips.trips WHERE id = ANY (ARRAY(SELECT jsonb_object_keys(look -> 'trips')::uuid))
                ORDER BY driver_id FOR NO KEY UPDATE SKIP LOCKED LOOP
        CONTINUE WHEN trip.version <> (look -> 'trips' -> trip.id::text)::integer;
        heard := greatest(listening, trip.status_since, trip.heard_at,
                          (look -> 'positions' -> trip.driver_id ->> 'heard_at')::timestamptz);
        IF now() < heard + flagfall.seconds(trip.dispatch -> 'silence_s') THEN
            UPDATE trips.trips SET heard_at = heard, deadline_at = trips.silence_next_look(heard, dispatch)
            WHERE id = trip.id;
        ELSE
            steps := steps || ((trips.trip_apply(jsonb_build_object('action', 'unassign', 'trip_id', trip.id,
                'reason', 'The driver fell silent.', 'caller', '{"role": "timer"}'::jsonb))).notes #> '{steps,0}');
        END IF;
    END LOOP;
    RETURN flagfall.answer('ok', NULL, CASE WHEN steps <> '{}' THEN
        jsonb_build_object('steps', array_remove(steps, NULL)) END);
END
$$;
CREATE FUNCTION trips.silence_next_look(heard_at timestamp with time zone, dispatch jsonb) RETURNS timestamp with time zone
    LANGUAGE sql STABLE
    AS $$
    SELECT least(heard_at + flagfall.seconds(dispatch -> 'silence_s'), now() + interval '30 s')
$$;
CREATE FUNCTION trips.sink_delete(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
BEGIN
    DELETE FROM trips.sinks WHERE id = flagfall.as_id(command ->> 'id');
    RETURN flagfall.answer(CASE WHEN FOUND THEN 'ok' ELSE 'not_found' END);
END
$$;
CREATE TABLE trips.sinks (
    id uuid NOT NULL,
    kind text NOT NULL,
    url text,
    secret text,
    events text[] NOT NULL,
    disabled boolean DEFAULT false NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    served_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT sinks_kind_check CHECK ((kind = ANY (ARRAY['webhook'::text, 'kafka'::text])))
);
CREATE FUNCTION trips.sink_json(sink trips.sinks) RETURNS jsonb
    LANGUAGE sql STABLE
    AS $$
    SELECT jsonb_build_object(
        'id', sink.id, 'kind', sink.kind, 'url', sink.url, 'events', sink.events, 'disabled', sink.disabled,
        'created_at', flagfall.rfc3339(sink.created_at),
        'backlog', (SELECT count(*) FROM (SELECT FROM trips.deliveries WHERE sink_id = sink.id AND due_at IS NOT NULL
                                          LIMIT 100000) AS few))
$$;
CREATE FUNCTION trips.sink_list(jsonb) RETURNS flagfall.result
    LANGUAGE sql STABLE
    AS $$
    SELECT flagfall.answer('ok', jsonb_build_object('webhooks', ARRAY(
        SELECT trips.sink_json(sink) FROM trips.sinks AS sink ORDER BY id)))
$$;
CREATE FUNCTION trips.sink_redeliver(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    first  flagfall.result := trips.key_lookup(command);
    sink   uuid := flagfall.as_id(command ->> 'id');
    queued integer;
BEGIN
    IF first.outcome IS NOT NULL THEN
        RETURN first;
    END IF;
    UPDATE trips.sinks SET disabled = false WHERE id = sink;
    IF NOT FOUND THEN
        RETURN flagfall.answer('not_found');
    END IF;
    UPDATE trips.deliveries SET due_at = now(), attempts = 0 WHERE id = ANY (ARRAY(
        SELECT id FROM trips.deliveries
        WHERE sink_id = sink AND error IS NOT NULL AND (due_at <= now()) IS NOT TRUE
          AND event_id = coalesce(command ->> 'event_id', event_id)
        LIMIT 50000 FOR UPDATE SKIP LOCKED));
    GET DIAGNOSTICS queued = ROW_COUNT;
    RETURN trips.key_store(command, flagfall.answer('ok', jsonb_build_object('queued', queued)));
END
$$;
CREATE FUNCTION trips.sink_waiting_since(sink uuid) RETURNS timestamp with time zone
    LANGUAGE sql STABLE
    AS $$
    SELECT least(
        (SELECT created_at FROM trips.deliveries WHERE sink_id = sink AND error IS NOT NULL ORDER BY id LIMIT 1),
        (SELECT created_at FROM trips.deliveries WHERE sink_id = sink ORDER BY due_at, id LIMIT 1))
$$;
CREATE FUNCTION trips.sinks_tend(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    lost integer;
    seen integer;
BEGIN
    INSERT INTO trips.sinks AS sink (id, kind, events)
    SELECT '00000000-0000-0000-0000-000000000000', 'kafka', '{}' WHERE (command -> 'kafka')::boolean
    ON CONFLICT (id) DO UPDATE SET served_at = now() WHERE sink.served_at < now() - interval '1 hour';
    DELETE FROM trips.sinks WHERE kind = 'kafka' AND served_at < now() - interval '7 days';
    WITH old AS (
        DELETE FROM trips.deliveries WHERE id = ANY (ARRAY(
            SELECT id FROM trips.deliveries WHERE created_at < now() - interval '7 days'
            ORDER BY created_at LIMIT 5000 FOR UPDATE SKIP LOCKED))
        RETURNING sink_id)
    SELECT count(*), count(sinks.id) INTO seen, lost FROM old LEFT JOIN trips.sinks ON id = sink_id;
    RETURN flagfall.answer('ok', jsonb_build_object('lost', lost, 'more', seen = 5000));
END
$$;
CREATE FUNCTION trips.statement_get(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    hitch flagfall.result := trips.period_refusal(command);
BEGIN
    IF hitch.outcome IS NOT NULL THEN
        RETURN hitch;
    ELSIF (SELECT count(*) > 3000 FROM trips.period_trips(command, 3001)) THEN
        RETURN flagfall.refuse('limit_reached', 'The period has over 3,000 trips. Ask for a shorter one.');
    END IF;
    RETURN flagfall.answer('ok', jsonb_build_object(
        'driver_id', flagfall.person_named(command, 'driver_id'), 'city', command -> 'city', 'from', command -> 'from',
        'to', command -> 'to', 'timezone', command -> 'timezone', 'totals', ARRAY(
        WITH ended AS (SELECT trip, ride #>> '{fare,currency}' AS currency FROM trips.period_trips(command, 3000) AS trip),
        lines AS (SELECT currency, kind, sum(amount)::bigint AS amount FROM ended, trips.trip_lines(trip) GROUP BY 1, 2)
        SELECT jsonb_build_object(
            'currency', currency, 'completed', count(*) FILTER (WHERE (trip).status = 'completed'),
            'canceled', count(*) FILTER (WHERE (trip).status <> 'completed'), 'total', sum(trips.amount_due(trip)),
            'total_decimal', flagfall.as_decimal(sum(trips.amount_due(trip))::bigint, currency),
            'lines', ARRAY(SELECT jsonb_build_object('kind', kind, 'amount', amount,
                                                     'decimal', flagfall.as_decimal(amount, lines.currency))
                           FROM lines WHERE lines.currency = ended.currency ORDER BY kind))
        FROM ended GROUP BY currency ORDER BY currency)));
END
$$;
CREATE FUNCTION trips.step_note(trip trips.trips, action text, actor text, driver text) RETURNS jsonb
    LANGUAGE sql STABLE
    AS $$
    SELECT jsonb_object('{trip_id, action, actor, city, rider_id, driver_id, merchant_id, outcome, waited_s}', ARRAY[
        trip.id::text, action, actor, trip.city, trip.rider_id, driver, trip.merchant_id,
        CASE WHEN trip.version = 1 THEN 'requested' WHEN action = 'release' THEN 'released'
             WHEN trip.status = 'searching' THEN 'reopened' ELSE trip.status END,
        CASE WHEN trip.version = 2 AND trip.status = 'accepted'
             THEN extract(epoch FROM trip.status_since - trip.created_at)::text END])
$$;
CREATE FUNCTION trips.step_refusal(trip trips.trips, rule trips.rules, command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    hitch  flagfall.result;
    driver trips.drivers;
BEGIN
    IF trip.code IS NOT NULL AND trip.product = ANY (rule.code_for) THEN
        hitch := trips.code_try(trip, command ->> 'code');
    END IF;
    IF hitch.outcome IS NOT NULL THEN
        RETURN hitch;
    ELSIF rule.to_status = 'completed' AND trip.ride ->> 'pricing' = 'metered' AND NOT command ? 'meter' THEN
        RETURN flagfall.answer('accepted', (trips.trail_span(command)).body, '{"meter": true}');
    ELSIF rule.to_status = 'in_progress' AND trip.product <> 'ride' THEN
        -- A driver may take stops out of turn, but not so as to leave no room for somebody.
        driver := trips.driver_lock(trip.driver_id, false);
        IF NOT trips.stops_fit(trips.stops_without(driver.stops, trip.id, true), driver) THEN
            RETURN flagfall.refuse('vehicle_full', 'There is no room for this pickup before the stops ahead of it.');
        END IF;
    END IF;
    RETURN NULL;
END
$$;
CREATE FUNCTION trips.steps_write(moved trips.trips[], events trips.events[]) RETURNS void
    LANGUAGE plpgsql
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
BEGIN
    WITH stored AS (
        UPDATE trips.trips
        SET (status, version, status_since, heard_at, deadline_at, driver_id, vehicle, wrong_codes,
             ride, billing, ready_at, pickup_by, dropoff_by)
          = (new.status, new.version, new.status_since, NULL, new.deadline_at, new.driver_id, new.vehicle, new.wrong_codes,
             new.ride, new.billing, new.ready_at, new.pickup_by, new.dropoff_by)
        FROM unnest(moved) AS new WHERE trips.id = new.id
    ), told AS (
        INSERT INTO trips.outbox (driver_id, ends_turn)
        SELECT driver_id, status = 'in_progress' OR (status = 'searching' AND actor <> 'operator')
        FROM unnest(events) WHERE driver_id IS NOT NULL
    )
    INSERT INTO trips.events SELECT * FROM unnest(events);
END
$$;
CREATE FUNCTION trips.stops_fit(stops jsonb, driver trips.drivers) RETURNS boolean
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN (
        SELECT coalesce(
            count(DISTINCT (trip).product) = 1 AND ((min((trip).product) <> 'ride') OR count(DISTINCT (trip).id) = 1)
            AND max(aboard) <= coalesce(max(((trip).ride #> '{delivery,orders_max}')::integer),
                                        (trips.vehicle_of(driver) -> 'seats')::integer), false)
        FROM (SELECT trip, -sum(load) OVER (ORDER BY place DESC) AS aboard FROM trips.stops_loaded(stops)) AS legs);
END
$$;
CREATE FUNCTION trips.stops_follow(driver text, trip trips.trips, offer trips.offers) RETURNS void
    LANGUAGE plpgsql
    AS $$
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
CREATE FUNCTION trips.stops_loaded(stops jsonb) RETURNS TABLE(place bigint, stop jsonb, trip trips.trips, load integer)
    LANGUAGE sql STABLE
    AS $$
    SELECT place, stop, trip,
           ((trip).ride #> '{needs,seats}')::integer * CASE stop ->> 'kind' WHEN 'pickup' THEN 1 ELSE -1 END
    FROM jsonb_array_elements(stops) WITH ORDINALITY AS listed (stop, place),
    LATERAL (SELECT (SELECT stored FROM trips.trips AS stored WHERE id = (stop ->> 'trip_id')::uuid) AS trip
             OFFSET 0) AS found
$$;
CREATE FUNCTION trips.stops_with(stops jsonb, trip trips.trips, pickup_index integer, dropoff_index integer) RETURNS jsonb
    LANGUAGE sql STABLE
    AS $$
    SELECT jsonb_insert(
        jsonb_insert(stops, ARRAY[pickup_index::text],
                     (trip.ride -> 'pickup') || jsonb_build_object('trip_id', trip.id, 'kind', 'pickup')),
        ARRAY[dropoff_index::text],
        (trip.ride -> 'dropoff') || jsonb_build_object('trip_id', trip.id, 'kind', 'dropoff'))
$$;
CREATE FUNCTION trips.stops_without(stops jsonb, trip uuid, aboard boolean) RETURNS jsonb
    LANGUAGE sql STABLE
    AS $_$
    SELECT jsonb_path_query_array(stops, '$[*] ? (@.trip_id != $trip || ($aboard == true && @.kind == "dropoff"))',
                                  jsonb_build_object('trip', trip, 'aboard', aboard))
$_$;
CREATE FUNCTION trips.suspension_delete(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    suspension trips.suspensions;
BEGIN
    DELETE FROM trips.suspensions WHERE person_id = command ->> 'person_id' RETURNING * INTO suspension;
    IF NOT FOUND THEN
        RETURN flagfall.refuse('not_found', 'The person is not suspended.');
    END IF;
    INSERT INTO trips.outbox (driver_id) VALUES (suspension.person_id);
    RETURN flagfall.answer('ok', trips.suspension_json(suspension), '{}');
END
$$;
CREATE TABLE trips.suspensions (
    person_id text NOT NULL COLLATE pg_catalog."C",
    serial bigint NOT NULL,
    reason text,
    suspended_by text NOT NULL,
    suspended_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE FUNCTION trips.suspension_json(suspension trips.suspensions) RETURNS jsonb
    LANGUAGE sql STABLE
    AS $$
    SELECT jsonb_build_object(
        'person_id', suspension.person_id, 'reason', suspension.reason, 'suspended_by', suspension.suspended_by,
        'suspended_at', flagfall.rfc3339(suspension.suspended_at))
$$;
CREATE FUNCTION trips.suspension_list(command jsonb) RETURNS flagfall.result
    LANGUAGE sql STABLE
    AS $$
    SELECT flagfall.page(command, 'suspensions', ARRAY(
        SELECT trips.suspension_json(suspension) FROM trips.suspensions AS suspension
        WHERE person_id > coalesce(command ->> 'after', '')
        ORDER BY person_id LIMIT (command -> 'limit')::integer + 1), 'person_id')
$$;
CREATE FUNCTION trips.suspension_put(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    person     text := command ->> 'person_id';
    suspension trips.suspensions;
    notes      jsonb;
BEGIN
    IF person = command #>> '{caller,id}' THEN
        RETURN flagfall.refuse('forbidden', 'Operators cannot suspend themselves.');
    END IF;
    INSERT INTO trips.suspensions (person_id, reason, suspended_by)
    VALUES (person, command ->> 'reason', command #>> '{caller,id}')
    ON CONFLICT (person_id) DO UPDATE SET reason = excluded.reason RETURNING * INTO suspension;
    PERFORM trips.driver_lock(person, false);
    PERFORM trips.offers_lock(NULL, person);
    notes := trips.offers_close(NULL, person, NULL, 'driver_unavailable');
    INSERT INTO trips.outbox (driver_id) VALUES (person);
    RETURN flagfall.answer('ok', trips.suspension_json(suspension), notes);
END
$$;
CREATE FUNCTION trips.timer_apply(due uuid, due_status text) RETURNS jsonb
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF due_status <> 'scheduled' OR trips.booking_can_start(due) THEN
        BEGIN
            RETURN (trips.trip_apply(jsonb_build_object(
                'action', (SELECT action FROM trips.rules WHERE actor = 'timer' AND from_status = due_status),
                'trip_id', due, 'caller', '{"role": "timer"}'::jsonb))).notes #> '{steps,0}';
        EXCEPTION WHEN unique_violation THEN
            NULL; -- The rider has asked for a ride this very moment.
        END;
    END IF;
    UPDATE trips.trips SET deadline_at = now() + interval '2 s' WHERE id = due;
    RETURN NULL;
END
$$;
CREATE FUNCTION trips.trail_span(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    trip    trips.trips;
    started timestamptz;
BEGIN
    SELECT * INTO trip FROM trips.trips WHERE id = flagfall.as_id(command ->> 'trip_id');
    IF NOT trips.trip_is_for(trip, command -> 'caller') THEN
        RETURN flagfall.answer('not_found');
    END IF;
    SELECT at INTO started FROM trips.events WHERE trip_id = trip.id AND status = 'in_progress';
    IF NOT FOUND THEN
        RETURN flagfall.refuse('wrong_status', 'The trip has not started.');
    END IF;
    -- While it is under way, a phone's clock may be a little ahead.
    RETURN flagfall.answer('ok', jsonb_build_object(
        'driver_id', trip.driver_id, 'from', flagfall.rfc3339(started), 'to', flagfall.rfc3339(
            CASE WHEN trip.status = 'in_progress' THEN now() + interval '10 s' ELSE trip.status_since END)));
END
$$;
CREATE FUNCTION trips.trip_apply(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    verdict trips.verdict := trips.trip_decide(command);
BEGIN
    IF (verdict.event).trip_id IS NOT NULL THEN
        PERFORM trips.steps_write(ARRAY[verdict.trip], ARRAY[verdict.event]);
    END IF;
    RETURN verdict.result;
END
$$;
CREATE FUNCTION trips.trip_bill(trip trips.trips, rule trips.rules, offer trips.offers, command jsonb) RETURNS trips.trips
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    tariff  jsonb := trip.billing -> 'tariff';
    spent_s bigint := extract(epoch FROM now() - greatest(trip.status_since, trip.ready_at));
BEGIN
    IF rule.to_status = 'canceled' THEN
        IF trips.cancellation_is_charged(trip, rule) THEN
            trip.ride := trip.ride || jsonb_build_object('cancellation_fee', tariff -> 'cancellation_fee');
        END IF;
        RETURN trip;
    ELSIF rule.to_status IN ('searching', 'accepted') AND trip.ride ? 'bidding' THEN
        trip.billing := trip.billing || jsonb_build_object(
            'fixed', coalesce(offer.bid, (trip.ride #> '{bidding,price}')::bigint));
    ELSIF rule.to_status = 'in_progress' AND trip.product = 'ride' THEN
        trip.billing := trip.billing || jsonb_build_object('waiting_fee', round(
            greatest(0, spent_s - (tariff -> 'free_waiting_s')::bigint) * (tariff -> 'waiting_per_minute')::numeric / 60));
    ELSIF rule.to_status = 'completed' AND trip.ride ->> 'pricing' = 'metered' THEN
        trip.billing := trip.billing || jsonb_build_object('meter', jsonb_build_object(
            'duration_s', extract(epoch FROM now() - trip.status_since)::bigint,
            'distance_m', coalesce(command #> '{meter,distance_m}', trip.ride -> 'distance_m'),
            'distance_from', CASE WHEN command -> 'meter' ? 'distance_m' THEN 'trail' ELSE 'estimate' END));
    END IF;
    RETURN trips.trip_priced(trip);
END
$$;
CREATE FUNCTION trips.trip_create(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    first flagfall.result := trips.key_lookup(command);
    trip  trips.trips;
    hitch flagfall.result;
BEGIN
    IF first.outcome IS NOT NULL THEN
        RETURN first;
    ELSIF trips.is_suspended(command ->> 'rider_id') THEN
        RETURN flagfall.answer('rider_suspended');
    END IF;
    trip := trips.trip_of_booking(command);
    IF trip.status <> 'searching' THEN
        PERFORM pg_advisory_xact_lock(hashtextextended('orders of ' || trip.rider_id, 0));
        IF (SELECT count(*) >= 20 FROM trips.trips
            WHERE rider_id = trip.rider_id AND trips.is_open(status) AND (product = 'delivery' OR status = 'scheduled')) THEN
            RETURN flagfall.refuse('limit_reached', 'The rider has 20 orders and bookings open.');
        END IF;
    END IF;
    IF trip.voucher IS NOT NULL THEN
        hitch := trips.voucher_refusal(trip);
        IF hitch.outcome IS NOT NULL THEN
            RETURN hitch;
        END IF;
        trip.billing := coalesce(trip.billing, '{}')
            || (SELECT jsonb_build_object('voucher', amount) FROM trips.vouchers WHERE code = trip.voucher);
        trip := trips.trip_priced(trip);
    END IF;
    INSERT INTO trips.trips SELECT trip.* ON CONFLICT DO NOTHING;
    IF NOT FOUND THEN
        RETURN flagfall.answer('rider_busy');
    END IF;
    INSERT INTO trips.events (trip_id, version, at, status, action, actor, actor_id)
    VALUES (trip.id, 1, now(), trip.status, 'request', command #>> '{caller,role}', command #>> '{caller,id}');
    INSERT INTO trips.recent_pickups
    SELECT trip.city, trip.rider_id, now(), (trip.ride #> '{pickup,lat}')::float8, (trip.ride #> '{pickup,lon}')::float8
    WHERE trip.status <> 'scheduled'
    ON CONFLICT (city, rider_id) DO UPDATE SET at = excluded.at, lat = excluded.lat, lon = excluded.lon;
    RETURN trips.key_store(command, flagfall.answer('created', trips.trip_json(trip, command -> 'caller'),
        jsonb_build_object(
            'steps', jsonb_build_array(trips.step_note(trip, 'request', command #>> '{caller,role}', NULL)),
            'outbox', false)));
END
$$;
CREATE FUNCTION trips.trip_csv(trip trips.trips, timezone text) RETURNS text
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    currency text := trip.ride #>> '{fare,currency}';
BEGIN
    RETURN array_to_string(ARRAY[
        trip.id::text, to_char(trip.status_since AT TIME ZONE timezone, 'YYYY-MM-DD HH24:MI:SS'),
        flagfall.rfc3339(trip.status_since), trip.status, trip.product, flagfall.csv_text(trip.rider_id),
        flagfall.csv_text(trip.driver_id), flagfall.csv_text(trip.vehicle ->> 'plate'),
        CASE WHEN trip.status = 'completed' THEN coalesce(trip.billing -> 'meter', trip.ride) ->> 'distance_m' END, currency]
        || ARRAY(SELECT flagfall.as_decimal(coalesce(sum(amount), 0)::bigint, currency)
                 FROM unnest(trips.line_kinds()) WITH ORDINALITY AS kinds (kind, place)
                 LEFT JOIN trips.trip_lines(trip) USING (kind) GROUP BY place ORDER BY place)
        || flagfall.as_decimal(trips.amount_due(trip), currency), ',', '') || E'\r\n';
END
$$;
CREATE FUNCTION trips.trip_current(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    person text := command #>> '{caller,id}';
    trip   trips.trips;
BEGIN
    IF command #>> '{caller,role}' = 'rider' THEN
        SELECT * INTO trip FROM trips.trips WHERE rider_id = person AND trips.is_open(status)
            AND (status <> 'scheduled' OR product = 'delivery')
        ORDER BY product = 'delivery', id DESC LIMIT 1;
    ELSIF command #>> '{caller,role}' = 'driver' THEN
        SELECT * INTO trip FROM trips.trips
        WHERE id = (SELECT (stops #>> '{0,trip_id}')::uuid FROM trips.drivers WHERE id = person);
    END IF;
    IF trip.id IS NULL THEN
        RETURN flagfall.refuse('not_found', 'The caller has no trip under way.');
    END IF;
    RETURN flagfall.answer('ok', trips.trip_json_rated(trip, command -> 'caller'));
END
$$;
CREATE FUNCTION trips.trip_deadline(trip trips.trips) RETURNS timestamp with time zone
    LANGUAGE sql STABLE
    AS $$
    SELECT CASE
        WHEN trip.status IN ('accepted', 'arrived') THEN trips.silence_next_look(now(), trip.dispatch)
        WHEN trip.status = 'searching'
        THEN greatest(now(), trip.ready_at) + flagfall.seconds(trip.dispatch -> 'search_s')
        WHEN trip.status = 'ordered' THEN now() + flagfall.seconds(trip.ride #> '{delivery,answer_s}')
        WHEN trip.status = 'scheduled'
        THEN greatest(now(), trip.ready_at - flagfall.seconds(
            coalesce(trip.ride #> '{delivery,lead_s}', trip.dispatch -> 'lead_s')))
    END
$$;
CREATE FUNCTION trips.trip_decide(command jsonb) RETURNS trips.verdict
    LANGUAGE plpgsql
    AS $$
DECLARE
    first   flagfall.result := CASE WHEN command ? 'idempotency' THEN trips.key_lookup(command) END;
    caller  jsonb := command -> 'caller';
    offer   trips.offers;
    trip    trips.trips;
    rule    trips.rules;
    driver  trips.drivers;
    refusal text;
    hitch   flagfall.result;
    notes   jsonb := '{}';
    holder  text;
BEGIN
    IF first.outcome IS NOT NULL THEN
        RETURN trips.no_step(first);
    END IF;
    IF command ? 'offer_id' THEN
        offer := trips.offer_find(command);
        IF offer.refusal IS NOT NULL THEN
            RETURN trips.no_step(flagfall.answer(offer.refusal));
        END IF;
    END IF;
    -- This lock decides a race: whoever gets it second sees the status that the first left.
    SELECT * INTO trip FROM trips.trips
    WHERE id = coalesce(offer.trip_id, flagfall.as_id(command ->> 'trip_id')) FOR NO KEY UPDATE;
    IF offer.id IS NULL AND NOT trips.trip_is_for(trip, caller) THEN
        RETURN trips.no_step(flagfall.answer('not_found'));
    END IF;
    SELECT * INTO rule FROM trips.rules
    WHERE action = command ->> 'action' AND actor = caller ->> 'role' AND from_status = trip.status;
    IF NOT FOUND AND offer.id IS NOT NULL THEN
        -- The other losers are queueing for this lock, and there is nothing to make durable.
        PERFORM flagfall.commit_lazily();
        RETURN trips.no_step(flagfall.answer((trips.offer_find(command)).refusal));
    ELSIF NOT FOUND THEN
        RETURN trips.no_step(flagfall.refuse(
            'illegal_transition', format('The trip is %s.', replace(trip.status, '_', ' '))));
    ELSIF rule.wait IS NOT NULL AND now() < trips.trip_wait_end(trip, rule) THEN
        RETURN trips.no_step(flagfall.refuse(
            'too_early', format('The wait ends at %s.', flagfall.rfc3339(trips.trip_wait_end(trip, rule)))));
    ELSIF rule.action = 'accept' AND (command ? 'amount' OR trip.ride ? 'bidding') THEN
        RETURN trips.no_step(trips.offer_bid(trip, command));
    ELSIF trip.product <> 'ride' OR trip.code IS NOT NULL OR trip.billing ? 'varies' THEN
        hitch := trips.step_refusal(trip, rule, command);
        IF hitch.outcome IS NOT NULL THEN
            RETURN trips.no_step(hitch);
        END IF;
    END IF;
    IF rule.from_status = 'searching' THEN
        IF rule.to_status = 'accepted' THEN
            driver := trips.driver_lock(coalesce(offer.driver_id, command ->> 'driver_id'), command ? 'driver_seen');
        END IF;
        PERFORM trips.offers_lock(trip.id, driver.id);
        IF offer.id IS NOT NULL THEN
            refusal := (trips.offer_find(command)).refusal;
        END IF;
        IF rule.to_status = 'accepted' THEN
            refusal := coalesce(refusal, trips.driver_refusal(driver, trip, offer));
        END IF;
        IF refusal IS NOT NULL THEN
            RETURN trips.no_step(flagfall.answer(refusal));
        END IF;
        notes := trips.offers_close(trip.id, driver.id, offer.id, 'driver_busy');
    END IF;
    holder := coalesce(driver.id, trip.driver_id);
    trip := trips.trip_moved(trip, rule, driver, offer, command);
    IF holder IS NOT NULL AND trip.status <> 'arrived' THEN
        PERFORM trips.stops_follow(holder, trip, offer);
    END IF;
    -- An offer that was planned around the driver's old stops could break a promise in the new ones.
    IF trip.product <> 'ride' AND trips.has_driver(rule.from_status) AND trip.status <> 'arrived' THEN
        PERFORM trips.offers_lock(NULL, holder);
        notes := trips.offers_close(NULL, holder, NULL, 'stops_changed');
    END IF;
    notes := notes || jsonb_build_object('steps', jsonb_build_array(trips.step_note(trip, rule.action, rule.actor, holder)));
    RETURN ROW(trips.key_store(command, flagfall.answer('ok', trips.trip_json(trip, caller), notes)), trip,
               ROW(trip.id, trip.version, trip.status_since, trip.status, rule.action, rule.actor, caller ->> 'id',
                   holder, command ->> 'reason', offer.match)::trips.events)::trips.verdict;
END
$$;
CREATE FUNCTION trips.trip_due(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    trip trips.trips;
BEGIN
    SELECT * INTO trip FROM trips.trips WHERE id = flagfall.as_id(command ->> 'trip_id');
    IF NOT trips.trip_is_for(trip, command -> 'caller') THEN
        RETURN flagfall.answer('ok');
    END IF;
    RETURN flagfall.answer('ok', jsonb_build_object('trip', jsonb_build_object(
        'id', trip.id, 'status', trip.status, 'rider_id', trip.rider_id, 'driver_id', trip.driver_id,
        'due', trip.ride -> 'fare' || jsonb_build_object('amount', trips.amount_due(trip)))));
END
$$;
CREATE FUNCTION trips.trip_events(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    caller jsonb := command -> 'caller';
    trip   trips.trips;
BEGIN
    SELECT * INTO trip FROM trips.trips WHERE id = flagfall.as_id(command ->> 'trip_id');
    IF NOT trips.trip_is_for(trip, caller) THEN
        RETURN flagfall.answer('not_found');
    END IF;
    RETURN flagfall.answer('ok', jsonb_build_object('events', ARRAY(
        SELECT jsonb_strip_nulls(jsonb_build_object(
            'version', version, 'status', status, 'at', flagfall.rfc3339(at), 'action', action, 'actor', actor,
            'driver_id', CASE WHEN caller ->> 'role' <> 'driver' OR driver_id = caller ->> 'id' THEN driver_id END,
            'match', CASE WHEN caller ->> 'role' = 'operator' THEN match END,
            'actor_id', CASE WHEN caller ->> 'role' = 'operator' THEN actor_id END,
            'reason', CASE WHEN caller ->> 'role' = 'operator' THEN reason END))
        FROM trips.events WHERE trip_id = trip.id AND version > coalesce((command -> 'after')::integer, 0)
        ORDER BY version)),
        jsonb_build_object('version', trip.version, 'over', NOT trips.is_open(trip.status),
                           'bids', CASE WHEN trip.status = 'searching' AND trip.ride ? 'bidding' THEN trips.bids_open(trip) END,
                           'car', CASE WHEN caller ->> 'role' = 'merchant' AND trip.status = 'in_progress' THEN NULL
                                       WHEN trips.has_driver(trip.status) THEN trip.driver_id END));
END
$$;
CREATE FUNCTION trips.trip_excluded(trip uuid) RETURNS text[]
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN ARRAY(
        SELECT driver_id FROM trips.offers WHERE trip_id = trip
        AND (status = 'declined' OR (status = 'expired' AND expires_at > now() - interval '1 minute'))
        UNION SELECT driver_id FROM trips.events WHERE trip_id = trip AND driver_id IS NOT NULL
        UNION SELECT rider_id FROM trips.trips WHERE id = trip);
END
$$;
CREATE FUNCTION trips.trip_exported(trip trips.trips, person text) RETURNS jsonb
    LANGUAGE sql STABLE
    AS $$
    SELECT trips.trip_json(trip, jsonb_build_object('id', person, 'role', side)) || jsonb_build_object(
        'lines', ARRAY(SELECT to_jsonb(line) FROM trips.trip_lines(trip) AS line),
        'steps', ARRAY(SELECT jsonb_build_object('action', action, 'at', flagfall.rfc3339(at), 'reason', reason)
                       FROM trips.events WHERE trip_id = trip.id AND actor_id = person ORDER BY version),
        'rating', (SELECT trips.rating_json(rating) FROM trips.ratings AS rating WHERE trip_id = trip.id AND given_by = side))
    FROM (SELECT CASE person WHEN trip.rider_id THEN 'rider' WHEN trip.driver_id THEN 'driver' ELSE 'merchant' END) AS part (side)
$$;
CREATE FUNCTION trips.trip_extras(trip trips.trips, caller jsonb) RETURNS jsonb
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN jsonb_strip_nulls(jsonb_build_object(
        'ready_at', flagfall.rfc3339(trip.ready_at), 'pickup_by', flagfall.rfc3339(trip.pickup_by),
        'dropoff_by', flagfall.rfc3339(trip.dropoff_by),
        'code', CASE WHEN caller ->> 'role' IN ('rider', 'operator') THEN trip.code END));
END
$$;
CREATE FUNCTION trips.trip_get(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    trip trips.trips;
BEGIN
    SELECT * INTO trip FROM trips.trips WHERE id = flagfall.as_id(command ->> 'trip_id');
    IF NOT trips.trip_is_for(trip, command -> 'caller') THEN
        RETURN flagfall.answer('not_found');
    END IF;
    RETURN flagfall.answer('ok', trips.trip_json_rated(trip, command -> 'caller'));
END
$$;
CREATE FUNCTION trips.trip_is_for(trip trips.trips, caller jsonb) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT coalesce(CASE caller ->> 'role'
        WHEN 'rider' THEN trip.rider_id = caller ->> 'id'
        WHEN 'driver' THEN trip.driver_id = caller ->> 'id'
        WHEN 'merchant' THEN trip.merchant_id = caller ->> 'id'
        WHEN 'operator' THEN trip.id IS NOT NULL
        WHEN 'timer' THEN trip.id IS NOT NULL
    END, false)
$$;
CREATE FUNCTION trips.trip_is_stuck(trip trips.trips) RETURNS boolean
    LANGUAGE sql STABLE
    AS $$
    SELECT now() > greatest(trip.status_since, trip.ready_at) + CASE trip.status
        WHEN 'searching' THEN flagfall.seconds(trip.dispatch -> 'search_s') / 2
        WHEN 'accepted' THEN interval '30 minutes'
        WHEN 'arrived' THEN flagfall.seconds(trip.dispatch -> 'no_show_s') + interval '5 minutes'
        WHEN 'in_progress' THEN 2 * flagfall.seconds(trip.ride -> 'duration_s') + interval '20 minutes'
    END
$$;
CREATE FUNCTION trips.trip_json(trip trips.trips, caller jsonb) RETURNS jsonb
    LANGUAGE sql STABLE
    AS $$
    SELECT trip.ride || jsonb_build_object(
        'id', trip.id, 'status', trip.status, 'version', trip.version, 'city', trip.city,
        'rider_id', trip.rider_id, 'driver_id', trip.driver_id, 'vehicle', trip.vehicle,
        'created_at', flagfall.rfc3339(trip.created_at), 'updated_at', flagfall.rfc3339(trip.status_since))
    || CASE WHEN trip.product = 'ride' AND trip.code IS NULL THEN '{}' ELSE trips.trip_extras(trip, caller) END
$$;
CREATE FUNCTION trips.trip_json_rated(trip trips.trips, caller jsonb) RETURNS jsonb
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN trips.trip_json(trip, caller) || trips.reputation('driver_rating', trip.driver_id, 'driver')
        || CASE WHEN caller ->> 'role' = 'merchant' THEN '{}' ELSE trips.reputation('rider_rating', trip.rider_id, 'rider') END;
END
$$;
CREATE FUNCTION trips.trip_lines(trip trips.trips) RETURNS TABLE(kind text, name text, amount bigint)
    LANGUAGE sql IMMUTABLE
    AS $$
    WITH charges (kind, name, amount) AS (
        SELECT 'fare', NULL, (trip.ride #> '{fare,amount}')::bigint + coalesce((trip.ride -> 'discount')::bigint, 0)
        WHERE trip.billing -> 'tariff' IS NULL
        UNION ALL SELECT kind, NULL, amount FROM trips.fare_lines(trip) WHERE trip.billing ? 'tariff'
        UNION ALL SELECT 'surcharge', name, amount
                  FROM jsonb_to_recordset(trip.billing -> 'surcharges') AS (name text, amount bigint)
        UNION ALL SELECT 'waiting', NULL, (trip.billing -> 'waiting_fee')::bigint)
    SELECT * FROM (
        SELECT * FROM charges
        UNION ALL SELECT 'voucher', NULL, -least(sum(amount), coalesce((trip.billing -> 'voucher')::bigint, 0))::bigint
        FROM charges) AS lines
    WHERE amount <> 0 AND trip.status NOT IN ('canceled', 'expired')
    UNION ALL SELECT 'cancellation', NULL, (trip.ride -> 'cancellation_fee')::bigint WHERE trip.ride ? 'cancellation_fee'
$$;
CREATE FUNCTION trips.trip_list(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_custom_plan'
    AS $$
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
          AND (NOT wanted ? 'product' OR product = wanted ->> 'product')
          AND (NOT wanted ? 'status' OR status = wanted ->> 'status')
          AND (NOT wanted ? 'city' OR city = wanted ->> 'city')
          AND (NOT (wanted -> 'stuck')::boolean OR (trips.is_under_way(status) AND trips.trip_is_stuck(trip)))
          AND (NOT wanted ? 'after' OR id < flagfall.as_id(wanted ->> 'after'))
        ORDER BY id DESC LIMIT (command -> 'limit')::integer + 1), 'id');
END
$$;
CREATE FUNCTION trips.trip_moved(trip trips.trips, rule trips.rules, taker trips.drivers, offer trips.offers, command jsonb) RETURNS trips.trips
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF trip.product <> 'ride' THEN
        trip := trips.trip_promise(trip, rule.to_status, offer, command);
    END IF;
    IF trip.billing ? 'varies' THEN
        trip := trips.trip_bill(trip, rule, offer, command);
    END IF;
    trip.status := rule.to_status;
    trip.version := trip.version + 1;
    trip.status_since := clock_timestamp();
    trip.deadline_at := trips.trip_deadline(trip);
    IF taker.id IS NOT NULL THEN
        trip.driver_id := taker.id;
        trip.vehicle := trips.vehicle_of(taker);
    ELSIF trip.status = 'searching' THEN
        trip.driver_id := NULL;
        trip.vehicle := NULL;
        trip.wrong_codes := NULL;
    END IF;
    RETURN trip;
END
$$;
CREATE FUNCTION trips.trip_of_booking(command jsonb) RETURNS trips.trips
    LANGUAGE plpgsql
    AS $$
DECLARE
    trip trips.trips := jsonb_populate_record(NULL::trips.trips, command);
BEGIN
    trip.id := flagfall.new_id();
    trip.version := 1;
    trip.product := trip.ride ->> 'product';
    trip.voucher := flagfall.as_code(trip.voucher);
    trip.status := 'searching';
    trip.created_at := now();
    trip.status_since := now();
    IF trip.product = 'delivery' THEN
        trip.status := 'ordered';
        trip.merchant_id := trip.ride #>> '{order,merchant_id}';
    ELSIF trip.ride ? 'pickup_at' THEN
        trip.status := 'scheduled';
        trip.ready_at := trip.ride ->> 'pickup_at';
    END IF;
    IF trip.product = 'delivery' OR trip.ride ? 'pin' THEN
        trip.code := to_char(('x' || left(gen_random_uuid()::text, 7))::bit(28)::integer % 10000, 'FM0000');
    END IF;
    trip.deadline_at := trips.trip_deadline(trip);
    RETURN trip;
END
$$;
CREATE FUNCTION trips.trip_priced(trip trips.trips) RETURNS trips.trips
    LANGUAGE plpgsql IMMUTABLE
    AS $$
BEGIN
    trip.ride := (
        SELECT jsonb_set(trip.ride - 'discount', '{fare,amount}', to_jsonb(coalesce(sum(amount), 0)))
               || jsonb_strip_nulls(jsonb_build_object('discount', -sum(amount) FILTER (WHERE kind = 'voucher')))
        FROM trips.trip_lines(trip));
    RETURN trip;
END
$$;
CREATE FUNCTION trips.trip_promise(trip trips.trips, status text, offer trips.offers, command jsonb) RETURNS trips.trips
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    arrival timestamptz := now() + coalesce(flagfall.seconds(offer.match -> 'pickup_eta_s'), '0');
    direct  interval := flagfall.seconds(trip.ride -> 'duration_s');
BEGIN
    IF status = 'scheduled' THEN
        trip.ready_at := greatest(now(), (command ->> 'ready_at')::timestamptz);
    ELSIF status = 'searching' THEN
        trip.pickup_by := NULL;
        trip.dropoff_by := NULL;
    ELSIF status = 'accepted' AND trip.product = 'delivery' THEN
        trip.dropoff_by := greatest(trip.ready_at + flagfall.seconds(trip.ride #> '{delivery,freshness_s}'),
                                    CASE WHEN offer.stops IS NULL THEN arrival + direct END);
    ELSIF status = 'accepted' THEN
        trip.pickup_by := greatest(trip.status_since + flagfall.seconds(trip.ride #> '{pool,wait_s}'),
                                   CASE WHEN offer.stops IS NULL THEN arrival END);
    ELSIF status = 'in_progress' AND trip.product = 'pool' THEN
        trip.dropoff_by := now() + direct + flagfall.seconds(trip.ride #> '{pool,detour_s}');
    END IF;
    RETURN trip;
END
$$;
CREATE FUNCTION trips.trip_receipt(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    trip     trips.trips;
    currency text;
BEGIN
    SELECT * INTO trip FROM trips.trips WHERE id = flagfall.as_id(command ->> 'trip_id');
    IF NOT trips.trip_is_for(trip, command -> 'caller') THEN
        RETURN flagfall.answer('not_found');
    ELSIF trips.is_open(trip.status) THEN
        RETURN flagfall.refuse('wrong_status', 'The trip has not ended.');
    END IF;
    currency := trip.ride #>> '{fare,currency}';
    RETURN flagfall.answer('ok', jsonb_build_object(
        'trip_id', trip.id, 'status', trip.status, 'ended_at', flagfall.rfc3339(trip.status_since),
        'currency', currency, 'meter', trip.billing -> 'meter', 'total', trips.amount_due(trip),
        'total_decimal', flagfall.as_decimal(trips.amount_due(trip), currency),
        'lines', ARRAY(SELECT jsonb_strip_nulls(to_jsonb(line))
                              || jsonb_build_object('decimal', flagfall.as_decimal(amount, currency))
                       FROM trips.trip_lines(trip) AS line)));
END
$$;
CREATE FUNCTION trips.trip_versions(ids jsonb) RETURNS flagfall.result
    LANGUAGE sql STABLE
    AS $$
    SELECT flagfall.answer('ok', jsonb_object_agg(id, version)) FROM trips.trips
    WHERE id = ANY (ARRAY(SELECT flagfall.as_id(key) FROM jsonb_object_keys(ids) AS key))
$$;
CREATE FUNCTION trips.trip_wait_end(trip trips.trips, rule trips.rules) RETURNS timestamp with time zone
    LANGUAGE sql STABLE
    AS $$
    SELECT greatest(trip.status_since, trip.ready_at) + flagfall.seconds(trip.dispatch -> rule.wait)
$$;
CREATE FUNCTION trips.trips_announce() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF EXISTS (SELECT FROM trips.sinks) THEN
        PERFORM flagfall.event_publish('trip.' || step.status, jsonb_build_object('action', action, 'actor', actor) || (
            SELECT trips.trip_json(trip, '{}') FROM trips.trips AS trip WHERE id = step.trip_id))
        FROM steps AS step;
    END IF;
    RETURN NULL;
END
$$;
CREATE FUNCTION trips.trips_apply(batch jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    SET lock_timeout TO '2ms'
    SET synchronous_commit TO 'on'
    AS $$
DECLARE
    size   integer := jsonb_array_length(batch -> 'commands');
    answer jsonb;
    moved  trips.trips[];
    events trips.events[];
BEGIN
    SELECT jsonb_build_array(array_agg((result).outcome), array_agg((result).body::text), array_agg((result).notes::text)),
           array_agg(trip) FILTER (WHERE (event).trip_id IS NOT NULL),
           array_agg(event) FILTER (WHERE (event).trip_id IS NOT NULL)
    INTO answer, moved, events
    FROM jsonb_array_elements(batch -> 'commands') AS command, trips.trip_decide(command);
    PERFORM trips.steps_write(moved, events);
    RETURN flagfall.answer('ok', answer);
EXCEPTION WHEN OTHERS THEN
    RETURN flagfall.answer('ok', jsonb_build_array(
        array_fill('accepted'::text, ARRAY[size]), NULL, array_fill('{"alone": true}'::text, ARRAY[size])));
END
$$;
CREATE FUNCTION trips.trips_erase(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    person text := command ->> 'person_id';
    alias  text := command ->> 'pseudonym';
    batch  uuid[] := ARRAY(SELECT jsonb_array_elements_text(command -> 'trips')::uuid);
BEGIN
    DELETE FROM trips.idempotency_keys
    WHERE caller = ANY (ARRAY(SELECT actor || ' ' || actor_id FROM trips.events WHERE trip_id = ANY (batch)
                              UNION SELECT 'driver ' || driver_id FROM trips.offers WHERE trip_id = ANY (batch)
                              UNION SELECT 'rider ' || rider_id FROM trips.trips WHERE id = ANY (batch)))
      AND coalesce(body ->> 'trip_id', body ->> 'id') = ANY (batch::text[]);
    -- Apps count on a trip's having places, so they become 0, 0.
    UPDATE trips.trips SET rider_id = flagfall.renamed(rider_id, person, alias),
        driver_id = flagfall.renamed(driver_id, person, alias), merchant_id = flagfall.renamed(merchant_id, person, alias),
        vehicle = vehicle - '{plate, description}'::text[], code = NULL, wrong_codes = NULL,
        ride = ride - 'queue'
            || '{"erased": true, "note": null, "pickup": {"lat": 0, "lon": 0}, "dropoff": {"lat": 0, "lon": 0}}'
            || CASE WHEN merchant_id IS NULL THEN '{}' ELSE jsonb_build_object(
                   'order', jsonb_build_object('merchant_id', flagfall.renamed(merchant_id, person, alias))) END
    WHERE id = ANY (batch);
    UPDATE trips.events SET reason = NULL, actor_id = flagfall.renamed(actor_id, person, alias),
                            driver_id = flagfall.renamed(driver_id, person, alias)
    WHERE trip_id = ANY (batch);
    UPDATE trips.offers SET stops = NULL WHERE trip_id = ANY (batch) AND stops IS NOT NULL;
    -- The offer of a shared trip lists the stops of the others in the car.
    UPDATE trips.offers AS offer SET stops = NULL FROM trips.events AS taken
    WHERE taken.trip_id = ANY (batch) AND taken.status = 'accepted' AND offer.driver_id = taken.driver_id
      AND offer.id > taken.trip_id AND offer.status <> 'pending'
      AND offer.stops @> jsonb_build_array(jsonb_build_object('trip_id', taken.trip_id));
    INSERT INTO trips.drivers (id, online) SELECT alias, false FROM trips.drivers WHERE id = person ON CONFLICT DO NOTHING;
    UPDATE trips.offers SET driver_id = alias, stops = NULL
    WHERE id = ANY (ARRAY(SELECT id FROM trips.offers WHERE driver_id = person AND status <> 'pending' LIMIT 1000));
    UPDATE trips.ratings SET comment = NULL WHERE trip_id = ANY (batch);
    UPDATE trips.alarms SET position = NULL, note = NULL, resolution = NULL, version = version + 1,
                            person_id = flagfall.renamed(person_id, person, alias)
    WHERE trip_id = ANY (batch) AND closed_at IS NOT NULL;
    PERFORM flagfall.events_redact(batch || ARRAY(SELECT id FROM trips.alarms WHERE trip_id = ANY (batch)));
    RETURN flagfall.answer('ok', '{"more": true}');
END
$$;
CREATE FUNCTION trips.trips_of(person text, below uuid, most integer) RETURNS uuid[]
    LANGUAGE sql STABLE
    AS $$
    SELECT ARRAY(
        (SELECT id FROM trips.trips WHERE rider_id = person AND id < below ORDER BY id DESC LIMIT most)
        UNION (SELECT id FROM trips.trips WHERE driver_id = person AND id < below ORDER BY id DESC LIMIT most)
        UNION (SELECT id FROM trips.trips WHERE merchant_id = person AND id < below ORDER BY id DESC LIMIT most)
        ORDER BY id DESC LIMIT most)
$$;
CREATE FUNCTION trips.vehicle_of(driver trips.drivers) RETURNS jsonb
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT coalesce(driver.vehicle, '{"class": "standard", "seats": 4, "features": []}')
$$;
CREATE FUNCTION trips.voucher_refusal(trip trips.trips) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    voucher trips.vouchers;
    cause   text;
BEGIN
    SELECT * INTO voucher FROM trips.vouchers WHERE code = trip.voucher AND rider_id = trip.rider_id FOR UPDATE;
    cause := CASE
        WHEN NOT FOUND THEN 'The rider has no such voucher.'
        WHEN voucher.is_void THEN 'The voucher''s order was canceled.'
        WHEN voucher.expires_at <= now() THEN 'The voucher has expired.'
        WHEN voucher.currency <> trip.ride #>> '{fare,currency}' THEN format('The voucher is in %s.', voucher.currency)
        WHEN EXISTS (SELECT FROM trips.trips AS other
                     WHERE other.voucher = trip.voucher AND status NOT IN ('canceled', 'expired'))
        THEN 'The voucher is on another trip.' END;
    RETURN CASE WHEN cause IS NOT NULL THEN flagfall.refuse('voucher_invalid', cause) END;
END
$$;
CREATE FUNCTION trips.vouchers_put(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO trips.vouchers AS known
    SELECT * FROM jsonb_populate_recordset(NULL::trips.vouchers, command -> 'vouchers') ORDER BY code
    ON CONFLICT (code) DO UPDATE SET is_void = true WHERE excluded.is_void;
    RETURN flagfall.answer('ok');
END
$$;
CREATE FUNCTION trips.webhook_create(command jsonb) RETURNS flagfall.result
    LANGUAGE plpgsql
    AS $$
DECLARE
    first flagfall.result := trips.key_lookup(command);
    sink  trips.sinks;
BEGIN
    IF first.outcome IS NOT NULL THEN
        RETURN first;
    END IF;
    PERFORM pg_advisory_xact_lock(hashtext('trips.sinks'));
    IF (SELECT count(*) >= 20 FROM trips.sinks WHERE kind = 'webhook') THEN
        RETURN flagfall.refuse('limit_reached', 'There may be 20 webhooks.');
    END IF;
    INSERT INTO trips.sinks (id, kind, url, secret, events)
    VALUES (flagfall.new_id(), 'webhook', command ->> 'url',
            'whsec_' || encode(sha256(uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid())
                                      || uuid_send(gen_random_uuid())), 'base64'),
            ARRAY(SELECT jsonb_array_elements_text(command -> 'events')))
    RETURNING * INTO sink;
    RETURN trips.key_store(command, flagfall.answer('created',
                                                    trips.sink_json(sink) || jsonb_build_object('secret', sink.secret)));
END
$$;
CREATE TABLE flagfall.functions (
    only_row boolean DEFAULT true NOT NULL,
    digest text NOT NULL,
    CONSTRAINT functions_only_row_check CHECK (only_row)
);
CREATE TABLE flagfall.migrations (
    name text NOT NULL,
    applied_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE SEQUENCE geo.revisions
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
CREATE TABLE geo.cities (
    id text NOT NULL COLLATE pg_catalog."C",
    revision bigint NOT NULL,
    settings jsonb NOT NULL,
    shape bytea NOT NULL,
    zones_revision bigint DEFAULT nextval('geo.revisions'::regclass) NOT NULL
);
CREATE TABLE geo.idempotency_keys (
    caller text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C",
    fingerprint text NOT NULL,
    outcome text NOT NULL,
    body jsonb,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE geo.queue_entries (
    city text NOT NULL COLLATE pg_catalog."C",
    zone text NOT NULL COLLATE pg_catalog."C",
    driver_id text NOT NULL COLLATE pg_catalog."C",
    joined_at timestamp with time zone NOT NULL
);
CREATE TABLE geo.trails (
    stored_at timestamp with time zone NOT NULL,
    driver_id text NOT NULL COLLATE pg_catalog."C",
    fixes bytea NOT NULL
)
PARTITION BY RANGE (stored_at);
CREATE TABLE geo.zones (
    city text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C",
    revision bigint NOT NULL,
    queue_version bigint,
    settings jsonb NOT NULL,
    shape bytea NOT NULL
);
CREATE TABLE market.erasures (
    person_id text NOT NULL COLLATE pg_catalog."C",
    pseudonym text DEFAULT ('erased-'::text || gen_random_uuid()) NOT NULL
);
CREATE TABLE market.idempotency_keys (
    caller text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C",
    fingerprint text NOT NULL,
    outcome text NOT NULL,
    body text,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE market.ledger (
    id bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    payment_id uuid NOT NULL,
    from_account text NOT NULL,
    to_account text NOT NULL,
    amount bigint NOT NULL,
    currency text NOT NULL,
    actor_id text,
    CONSTRAINT ledger_amount_check CHECK ((amount > 0))
);
ALTER TABLE market.ledger ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME market.ledger_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE market.outbox (
    id bigint NOT NULL,
    code text NOT NULL COLLATE pg_catalog."C",
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    claimed_until timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL
);
ALTER TABLE market.outbox ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME market.outbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE market.passes (
    code text NOT NULL COLLATE pg_catalog."C",
    order_id uuid NOT NULL,
    expires_at timestamp with time zone,
    checked_in_at timestamp with time zone,
    checked_in_by text
);
CREATE TABLE market.ticket_types (
    sale_id uuid NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    place bigint NOT NULL,
    name text NOT NULL,
    price bigint NOT NULL,
    stock integer NOT NULL,
    taken integer DEFAULT 0 NOT NULL,
    voucher_amount bigint NOT NULL,
    voucher_days integer NOT NULL,
    CONSTRAINT never_oversold CHECK (((taken >= 0) AND (taken <= stock)))
)
WITH (fillfactor='20');
ALTER TABLE market.ticket_types ALTER COLUMN place ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME market.ticket_types_place_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE trips.audit (
    id bigint NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL,
    operator_id text NOT NULL COLLATE pg_catalog."C",
    method text NOT NULL,
    path text NOT NULL,
    body jsonb,
    person_id text COLLATE pg_catalog."C",
    request_id text NOT NULL,
    status integer,
    code text
);
ALTER TABLE trips.audit ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME trips.audit_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE trips.deliveries (
    id bigint NOT NULL,
    sink_id uuid NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    due_at timestamp with time zone DEFAULT now(),
    attempts integer DEFAULT 0 NOT NULL,
    event_id text NOT NULL COLLATE pg_catalog."C",
    subject_id uuid NOT NULL,
    type text NOT NULL,
    payload text NOT NULL,
    error text
)
WITH (autovacuum_vacuum_scale_factor='0.01');
ALTER TABLE trips.deliveries ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME trips.deliveries_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE trips.geo_watch (
    only_row boolean DEFAULT true NOT NULL,
    epoch text NOT NULL,
    listening_since timestamp with time zone NOT NULL,
    polled_at timestamp with time zone NOT NULL,
    CONSTRAINT geo_watch_only_row_check CHECK (only_row)
);
CREATE TABLE trips.idempotency_keys (
    caller text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C",
    fingerprint text NOT NULL,
    outcome text NOT NULL,
    body jsonb,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE trips.leases (
    city text NOT NULL COLLATE pg_catalog."C",
    holder text NOT NULL,
    expires_at timestamp with time zone NOT NULL
);
CREATE TABLE trips.outbox (
    can_wait boolean DEFAULT false NOT NULL,
    id bigint NOT NULL,
    driver_id text NOT NULL COLLATE pg_catalog."C",
    claimed_until timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    ends_turn boolean DEFAULT false NOT NULL
)
WITH (fillfactor='50', autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='5000');
ALTER TABLE trips.outbox ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME trips.outbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE trips.recent_pickups (
    city text NOT NULL COLLATE pg_catalog."C",
    rider_id text NOT NULL COLLATE pg_catalog."C",
    at timestamp with time zone NOT NULL,
    lat double precision NOT NULL,
    lon double precision NOT NULL
);
CREATE TABLE trips.reputations (
    person_id text NOT NULL COLLATE pg_catalog."C",
    role text NOT NULL,
    count integer NOT NULL,
    stars bigint NOT NULL,
    shown_stars bigint DEFAULT 0 NOT NULL
);
CREATE SEQUENCE trips.state_versions
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER TABLE trips.suspensions ALTER COLUMN serial ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME trips.suspensions_serial_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE trips.vouchers (
    code text NOT NULL COLLATE pg_catalog."C",
    rider_id text NOT NULL COLLATE pg_catalog."C",
    amount bigint NOT NULL,
    currency text NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    is_void boolean NOT NULL
);
ALTER TABLE ONLY flagfall.functions
    ADD CONSTRAINT functions_pkey PRIMARY KEY (only_row);
ALTER TABLE ONLY flagfall.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (name);
ALTER TABLE ONLY geo.cities
    ADD CONSTRAINT cities_pkey PRIMARY KEY (id);
ALTER TABLE ONLY geo.idempotency_keys
    ADD CONSTRAINT idempotency_keys_pkey PRIMARY KEY (caller, key);
ALTER TABLE ONLY geo.queue_entries
    ADD CONSTRAINT queue_entries_pkey PRIMARY KEY (city, zone, driver_id);
ALTER TABLE ONLY geo.trackers
    ADD CONSTRAINT trackers_digest_key UNIQUE (digest);
ALTER TABLE ONLY geo.trackers
    ADD CONSTRAINT trackers_pkey PRIMARY KEY (id);
ALTER TABLE ONLY geo.zones
    ADD CONSTRAINT zones_pkey PRIMARY KEY (city, id);
ALTER TABLE ONLY market.auctions
    ADD CONSTRAINT auctions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY market.bids
    ADD CONSTRAINT bids_pkey PRIMARY KEY (auction_id, number);
ALTER TABLE ONLY market.erasures
    ADD CONSTRAINT erasures_pkey PRIMARY KEY (person_id);
ALTER TABLE ONLY market.idempotency_keys
    ADD CONSTRAINT idempotency_keys_pkey PRIMARY KEY (caller, key);
ALTER TABLE ONLY market.ledger
    ADD CONSTRAINT ledger_pkey PRIMARY KEY (id);
ALTER TABLE ONLY market.orders
    ADD CONSTRAINT orders_pkey PRIMARY KEY (id);
ALTER TABLE ONLY market.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (id);
ALTER TABLE ONLY market.passes
    ADD CONSTRAINT passes_pkey PRIMARY KEY (code);
ALTER TABLE ONLY market.payments
    ADD CONSTRAINT payments_pkey PRIMARY KEY (id);
ALTER TABLE ONLY market.sales
    ADD CONSTRAINT sales_pkey PRIMARY KEY (id);
ALTER TABLE ONLY market.ticket_types
    ADD CONSTRAINT ticket_types_pkey PRIMARY KEY (sale_id, id);
ALTER TABLE ONLY trips.alarms
    ADD CONSTRAINT alarms_pkey PRIMARY KEY (id);
ALTER TABLE ONLY trips.audit
    ADD CONSTRAINT audit_pkey PRIMARY KEY (id);
ALTER TABLE ONLY trips.deliveries
    ADD CONSTRAINT deliveries_pkey PRIMARY KEY (id);
ALTER TABLE ONLY trips.drivers
    ADD CONSTRAINT drivers_pkey PRIMARY KEY (id);
ALTER TABLE ONLY trips.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (trip_id, version);
ALTER TABLE ONLY trips.geo_watch
    ADD CONSTRAINT geo_watch_pkey PRIMARY KEY (only_row);
ALTER TABLE ONLY trips.idempotency_keys
    ADD CONSTRAINT idempotency_keys_pkey PRIMARY KEY (caller, key);
ALTER TABLE ONLY trips.leases
    ADD CONSTRAINT leases_pkey PRIMARY KEY (city);
ALTER TABLE ONLY trips.offers
    ADD CONSTRAINT offers_pkey PRIMARY KEY (id);
ALTER TABLE ONLY trips.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (can_wait, id);
ALTER TABLE ONLY trips.ratings
    ADD CONSTRAINT ratings_pkey PRIMARY KEY (trip_id, given_by);
ALTER TABLE ONLY trips.recent_pickups
    ADD CONSTRAINT recent_pickups_pkey PRIMARY KEY (city, rider_id);
ALTER TABLE ONLY trips.reputations
    ADD CONSTRAINT reputations_pkey PRIMARY KEY (person_id, role);
ALTER TABLE ONLY trips.rules
    ADD CONSTRAINT rules_pkey PRIMARY KEY (action, actor, from_status);
ALTER TABLE ONLY trips.sinks
    ADD CONSTRAINT sinks_pkey PRIMARY KEY (id);
ALTER TABLE ONLY trips.suspensions
    ADD CONSTRAINT suspensions_pkey PRIMARY KEY (person_id);
ALTER TABLE ONLY trips.trips
    ADD CONSTRAINT trips_pkey PRIMARY KEY (id);
ALTER TABLE ONLY trips.vouchers
    ADD CONSTRAINT vouchers_pkey PRIMARY KEY (code);
CREATE INDEX idempotency_keys_created_at_idx ON geo.idempotency_keys USING btree (created_at);
CREATE INDEX queue_entries_by_driver ON geo.queue_entries USING btree (driver_id);
CREATE INDEX trackers_by_driver ON geo.trackers USING btree (driver_id, id);
CREATE INDEX trails_by_driver ON ONLY geo.trails USING btree (driver_id, stored_at);
CREATE INDEX auctions_by_deadline ON market.auctions USING btree ((
CASE status
    WHEN 'open'::text THEN closes_at
    ELSE opens_at
END)) WHERE (status = ANY (ARRAY['scheduled'::text, 'open'::text]));
CREATE INDEX auctions_by_merchant ON market.auctions USING btree (merchant_id, id) WHERE (merchant_id IS NOT NULL);
CREATE INDEX auctions_by_status ON market.auctions USING btree (status, id);
CREATE INDEX bids_by_bidder ON market.bids USING btree (bidder_id, auction_id, number);
CREATE INDEX idempotency_keys_created_at_idx ON market.idempotency_keys USING btree (created_at);
CREATE INDEX ledger_by_actor ON market.ledger USING btree (actor_id) WHERE (actor_id IS NOT NULL);
CREATE INDEX ledger_by_payment ON market.ledger USING btree (payment_id);
CREATE UNIQUE INDEX one_winner ON market.orders USING btree (auction_id) WHERE ((auction_id IS NOT NULL) AND (status = ANY (ARRAY['held'::text, 'paid'::text])));
CREATE UNIQUE INDEX orders_by_auction ON market.orders USING btree (auction_id, buyer_id) WHERE (auction_id IS NOT NULL);
CREATE INDEX orders_by_buyer ON market.orders USING btree (buyer_id, sale_id, status);
CREATE INDEX orders_by_deadline ON market.orders USING btree (deadline_at) WHERE (deadline_at IS NOT NULL);
CREATE INDEX orders_by_sale ON market.orders USING btree (sale_id, id);
CREATE UNIQUE INDEX paid_once ON market.payments USING btree (subject_id) WHERE (status = 'paid'::text);
CREATE INDEX passes_by_checker ON market.passes USING btree (checked_in_by) WHERE (checked_in_by IS NOT NULL);
CREATE INDEX passes_by_order ON market.passes USING btree (order_id);
CREATE INDEX payments_by_driver ON market.payments USING btree (driver_id, id) WHERE (driver_id IS NOT NULL);
CREATE INDEX payments_by_inquiry ON market.payments USING btree (inquire_at) WHERE (inquire_at IS NOT NULL);
CREATE INDEX payments_by_payer ON market.payments USING btree (payer_id, id);
CREATE INDEX payments_by_status ON market.payments USING btree (status, id);
CREATE INDEX payments_by_subject ON market.payments USING btree (subject_id, id);
CREATE INDEX queued_orders ON market.orders USING btree (sale_id, id) WHERE (status = 'queued'::text);
CREATE INDEX acceptances_by_driver ON trips.events USING btree (driver_id) WHERE (status = 'accepted'::text);
CREATE INDEX alarms_by_person ON trips.alarms USING btree (person_id, id);
CREATE INDEX alarms_by_trip ON trips.alarms USING btree (trip_id);
CREATE INDEX audit_by_operator ON trips.audit USING btree (operator_id, id);
CREATE INDEX audit_by_person ON trips.audit USING btree (person_id) WHERE (person_id IS NOT NULL);
CREATE INDEX deliveries_by_age ON trips.deliveries USING btree (created_at);
CREATE INDEX deliveries_by_subject ON trips.deliveries USING btree (subject_id);
CREATE INDEX deliveries_by_turn ON trips.deliveries USING btree (sink_id, due_at, id);
CREATE INDEX ended_trips_by_city ON trips.trips USING btree (city, status_since, id) WHERE (NOT trips.is_open(status));
CREATE INDEX ended_trips_by_driver ON trips.trips USING btree (driver_id, status_since, id) WHERE (NOT trips.is_open(status));
CREATE INDEX events_by_operator ON trips.events USING btree (actor_id) WHERE (actor = 'operator'::text);
CREATE INDEX failed_deliveries ON trips.deliveries USING btree (sink_id, id) WHERE (error IS NOT NULL);
CREATE INDEX idempotency_keys_by_age ON trips.idempotency_keys USING btree (created_at);
CREATE INDEX offers_by_driver ON trips.offers USING btree (driver_id, id);
CREATE INDEX offers_by_trip ON trips.offers USING btree (trip_id);
CREATE UNIQUE INDEX one_ride_per_driver ON trips.trips USING btree (driver_id, (
CASE
    WHEN (product <> 'ride'::text) THEN id
    ELSE NULL::uuid
END)) NULLS NOT DISTINCT WHERE trips.has_driver(status);
CREATE UNIQUE INDEX one_ride_per_rider ON trips.trips USING btree (rider_id, (
CASE
    WHEN ((product = 'delivery'::text) OR (status = 'scheduled'::text)) THEN id
    ELSE NULL::uuid
END)) NULLS NOT DISTINCT WHERE trips.is_open(status);
CREATE UNIQUE INDEX one_ride_per_voucher ON trips.trips USING btree (voucher) WHERE ((voucher IS NOT NULL) AND (status <> ALL (ARRAY['canceled'::text, 'expired'::text])));
CREATE UNIQUE INDEX open_alarms ON trips.alarms USING btree (trip_id, raised_by, person_id) WHERE (closed_at IS NULL);
CREATE INDEX open_trips_by_merchant ON trips.trips USING btree (merchant_id, id) WHERE ((merchant_id IS NOT NULL) AND trips.is_open(status));
CREATE UNIQUE INDEX pending_offers_by_driver ON trips.offers USING btree (driver_id, trip_id) WHERE (status = 'pending'::text);
CREATE INDEX pending_offers_by_expiry ON trips.offers USING btree (expires_at) WHERE (status = 'pending'::text);
CREATE INDEX recent_pickups_by_age ON trips.recent_pickups USING btree (at);
CREATE INDEX shared_trips_by_product ON trips.trips USING btree (product, id) WHERE (product <> 'ride'::text);
CREATE INDEX trips_by_city ON trips.trips USING btree (city, id);
CREATE INDEX trips_by_deadline ON trips.trips USING btree (deadline_at) WHERE (deadline_at IS NOT NULL);
CREATE INDEX trips_by_driver ON trips.trips USING btree (driver_id, id) WHERE (driver_id IS NOT NULL);
CREATE INDEX trips_by_merchant ON trips.trips USING btree (merchant_id, id) WHERE (merchant_id IS NOT NULL);
CREATE INDEX trips_by_rider ON trips.trips USING btree (rider_id, id);
CREATE INDEX trips_by_status ON trips.trips USING btree (status, id);
CREATE INDEX trips_in_progress_by_city ON trips.trips USING btree (city) WHERE (status = 'in_progress'::text);
CREATE INDEX vouchers_by_rider ON trips.vouchers USING btree (rider_id);
CREATE TRIGGER announce AFTER UPDATE ON market.auctions FOR EACH ROW WHEN ((new.version > old.version)) EXECUTE FUNCTION market.auction_announce();
CREATE TRIGGER announce AFTER UPDATE ON market.orders REFERENCING OLD TABLE AS before NEW TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION market.orders_announce();
CREATE TRIGGER announce AFTER UPDATE ON market.payments FOR EACH ROW WHEN ((new.version > old.version)) EXECUTE FUNCTION market.payment_announce();
CREATE TRIGGER announce_new AFTER INSERT ON market.orders REFERENCING NEW TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION market.orders_announce();
CREATE TRIGGER announce_new AFTER INSERT ON market.payments FOR EACH ROW WHEN ((new.version > 0)) EXECUTE FUNCTION market.payment_announce();
CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OF id, at, payment_id, from_account, to_account, amount, currency OR TRUNCATE ON market.ledger FOR EACH STATEMENT EXECUTE FUNCTION market.ledger_refuse();
CREATE TRIGGER pseudonyms_only BEFORE UPDATE OF actor_id ON market.ledger FOR EACH ROW EXECUTE FUNCTION market.ledger_admit_pseudonym();
CREATE TRIGGER announce AFTER UPDATE ON trips.alarms FOR EACH ROW WHEN ((old.closed_at IS NULL)) EXECUTE FUNCTION trips.alarm_announce();
CREATE TRIGGER announce AFTER INSERT ON trips.events REFERENCING NEW TABLE AS steps FOR EACH STATEMENT EXECUTE FUNCTION trips.trips_announce();
CREATE TRIGGER announce_new AFTER INSERT ON trips.alarms FOR EACH ROW EXECUTE FUNCTION trips.alarm_announce();
ALTER TABLE ONLY geo.queue_entries
    ADD CONSTRAINT queue_entries_city_zone_fkey FOREIGN KEY (city, zone) REFERENCES geo.zones(city, id) ON DELETE CASCADE;
ALTER TABLE ONLY geo.zones
    ADD CONSTRAINT zones_city_fkey FOREIGN KEY (city) REFERENCES geo.cities(id) ON DELETE CASCADE;
ALTER TABLE ONLY market.ledger
    ADD CONSTRAINT ledger_payment_id_fkey FOREIGN KEY (payment_id) REFERENCES market.payments(id);
ALTER TABLE ONLY market.passes
    ADD CONSTRAINT passes_order_id_fkey FOREIGN KEY (order_id) REFERENCES market.orders(id);
ALTER TABLE ONLY market.ticket_types
    ADD CONSTRAINT ticket_types_sale_id_fkey FOREIGN KEY (sale_id) REFERENCES market.sales(id);
ALTER TABLE ONLY trips.alarms
    ADD CONSTRAINT alarms_trip_id_fkey FOREIGN KEY (trip_id) REFERENCES trips.trips(id);
ALTER TABLE ONLY trips.offers
    ADD CONSTRAINT offers_driver_id_fkey FOREIGN KEY (driver_id) REFERENCES trips.drivers(id);
ALTER TABLE ONLY trips.offers
    ADD CONSTRAINT offers_trip_id_fkey FOREIGN KEY (trip_id) REFERENCES trips.trips(id);
ALTER TABLE ONLY trips.ratings
    ADD CONSTRAINT ratings_trip_id_fkey FOREIGN KEY (trip_id) REFERENCES trips.trips(id);
GRANT USAGE ON SCHEMA flagfall TO flagfall_geo;
GRANT USAGE ON SCHEMA flagfall TO flagfall_trip;
GRANT USAGE ON SCHEMA flagfall TO flagfall_dispatch;
GRANT USAGE ON SCHEMA flagfall TO flagfall_market;
GRANT USAGE ON SCHEMA geo TO flagfall_geo;
GRANT USAGE ON SCHEMA market TO flagfall_market;
GRANT USAGE ON SCHEMA trips TO flagfall_trip;
GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE trips.events TO flagfall_trip;
GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE trips.trips TO flagfall_trip;
REVOKE ALL ON FUNCTION flagfall.age_s(since timestamp with time zone) FROM PUBLIC;
GRANT ALL ON FUNCTION flagfall.age_s(since timestamp with time zone) TO flagfall_geo;
GRANT ALL ON FUNCTION flagfall.age_s(since timestamp with time zone) TO flagfall_trip;
GRANT ALL ON FUNCTION flagfall.age_s(since timestamp with time zone) TO flagfall_market;
REVOKE ALL ON FUNCTION flagfall.answer(outcome text, body jsonb, notes jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION flagfall.answer(outcome text, body jsonb, notes jsonb) TO flagfall_geo;
GRANT ALL ON FUNCTION flagfall.answer(outcome text, body jsonb, notes jsonb) TO flagfall_trip;
GRANT ALL ON FUNCTION flagfall.answer(outcome text, body jsonb, notes jsonb) TO flagfall_dispatch;
GRANT ALL ON FUNCTION flagfall.answer(outcome text, body jsonb, notes jsonb) TO flagfall_market;
REVOKE ALL ON FUNCTION flagfall.as_code(text) FROM PUBLIC;
GRANT ALL ON FUNCTION flagfall.as_code(text) TO flagfall_geo;
GRANT ALL ON FUNCTION flagfall.as_code(text) TO flagfall_trip;
GRANT ALL ON FUNCTION flagfall.as_code(text) TO flagfall_market;
REVOKE ALL ON FUNCTION flagfall.as_decimal(amount bigint, currency text) FROM PUBLIC;
GRANT ALL ON FUNCTION flagfall.as_decimal(amount bigint, currency text) TO flagfall_geo;
GRANT ALL ON FUNCTION flagfall.as_decimal(amount bigint, currency text) TO flagfall_trip;
GRANT ALL ON FUNCTION flagfall.as_decimal(amount bigint, currency text) TO flagfall_market;
REVOKE ALL ON FUNCTION flagfall.as_id(text) FROM PUBLIC;
GRANT ALL ON FUNCTION flagfall.as_id(text) TO flagfall_geo;
GRANT ALL ON FUNCTION flagfall.as_id(text) TO flagfall_trip;
GRANT ALL ON FUNCTION flagfall.as_id(text) TO flagfall_market;
REVOKE ALL ON FUNCTION flagfall.audit_begin(entry jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION flagfall.audit_begin(entry jsonb) TO flagfall_geo;
GRANT ALL ON FUNCTION flagfall.audit_begin(entry jsonb) TO flagfall_trip;
GRANT ALL ON FUNCTION flagfall.audit_begin(entry jsonb) TO flagfall_dispatch;
GRANT ALL ON FUNCTION flagfall.audit_begin(entry jsonb) TO flagfall_market;
REVOKE ALL ON FUNCTION flagfall.audit_end(reply jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION flagfall.audit_end(reply jsonb) TO flagfall_geo;
GRANT ALL ON FUNCTION flagfall.audit_end(reply jsonb) TO flagfall_trip;
GRANT ALL ON FUNCTION flagfall.audit_end(reply jsonb) TO flagfall_dispatch;
GRANT ALL ON FUNCTION flagfall.audit_end(reply jsonb) TO flagfall_market;
REVOKE ALL ON FUNCTION flagfall.commit_lazily() FROM PUBLIC;
GRANT ALL ON FUNCTION flagfall.commit_lazily() TO flagfall_geo;
GRANT ALL ON FUNCTION flagfall.commit_lazily() TO flagfall_trip;
GRANT ALL ON FUNCTION flagfall.commit_lazily() TO flagfall_market;
REVOKE ALL ON FUNCTION flagfall.csv_text(text) FROM PUBLIC;
GRANT ALL ON FUNCTION flagfall.csv_text(text) TO flagfall_geo;
GRANT ALL ON FUNCTION flagfall.csv_text(text) TO flagfall_trip;
GRANT ALL ON FUNCTION flagfall.csv_text(text) TO flagfall_market;
REVOKE ALL ON FUNCTION flagfall.event_publish(type text, data jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION flagfall.event_publish(type text, data jsonb) TO flagfall_geo;
GRANT ALL ON FUNCTION flagfall.event_publish(type text, data jsonb) TO flagfall_trip;
GRANT ALL ON FUNCTION flagfall.event_publish(type text, data jsonb) TO flagfall_market;
REVOKE ALL ON FUNCTION flagfall.events_redact(subjects uuid[]) FROM PUBLIC;
GRANT ALL ON FUNCTION flagfall.events_redact(subjects uuid[]) TO flagfall_geo;
GRANT ALL ON FUNCTION flagfall.events_redact(subjects uuid[]) TO flagfall_trip;
GRANT ALL ON FUNCTION flagfall.events_redact(subjects uuid[]) TO flagfall_market;
REVOKE ALL ON FUNCTION flagfall.fault(field text, message text) FROM PUBLIC;
GRANT ALL ON FUNCTION flagfall.fault(field text, message text) TO flagfall_geo;
GRANT ALL ON FUNCTION flagfall.fault(field text, message text) TO flagfall_trip;
GRANT ALL ON FUNCTION flagfall.fault(field text, message text) TO flagfall_market;
REVOKE ALL ON FUNCTION flagfall.has_sinks() FROM PUBLIC;
GRANT ALL ON FUNCTION flagfall.has_sinks() TO flagfall_geo;
GRANT ALL ON FUNCTION flagfall.has_sinks() TO flagfall_trip;
GRANT ALL ON FUNCTION flagfall.has_sinks() TO flagfall_market;
REVOKE ALL ON FUNCTION flagfall.key_owner(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION flagfall.key_owner(command jsonb) TO flagfall_geo;
GRANT ALL ON FUNCTION flagfall.key_owner(command jsonb) TO flagfall_trip;
GRANT ALL ON FUNCTION flagfall.key_owner(command jsonb) TO flagfall_market;
REVOKE ALL ON FUNCTION flagfall.new_id() FROM PUBLIC;
GRANT ALL ON FUNCTION flagfall.new_id() TO flagfall_geo;
GRANT ALL ON FUNCTION flagfall.new_id() TO flagfall_trip;
GRANT ALL ON FUNCTION flagfall.new_id() TO flagfall_market;
REVOKE ALL ON FUNCTION flagfall.page(command jsonb, name text, items jsonb[], cursor_key text) FROM PUBLIC;
GRANT ALL ON FUNCTION flagfall.page(command jsonb, name text, items jsonb[], cursor_key text) TO flagfall_geo;
GRANT ALL ON FUNCTION flagfall.page(command jsonb, name text, items jsonb[], cursor_key text) TO flagfall_trip;
GRANT ALL ON FUNCTION flagfall.page(command jsonb, name text, items jsonb[], cursor_key text) TO flagfall_market;
REVOKE ALL ON FUNCTION flagfall.page_end(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION flagfall.page_end(command jsonb) TO flagfall_geo;
GRANT ALL ON FUNCTION flagfall.page_end(command jsonb) TO flagfall_trip;
GRANT ALL ON FUNCTION flagfall.page_end(command jsonb) TO flagfall_market;
REVOKE ALL ON FUNCTION flagfall.person_named(command jsonb, field text) FROM PUBLIC;
GRANT ALL ON FUNCTION flagfall.person_named(command jsonb, field text) TO flagfall_geo;
GRANT ALL ON FUNCTION flagfall.person_named(command jsonb, field text) TO flagfall_trip;
GRANT ALL ON FUNCTION flagfall.person_named(command jsonb, field text) TO flagfall_market;
REVOKE ALL ON FUNCTION flagfall.refuse(code text, detail text) FROM PUBLIC;
GRANT ALL ON FUNCTION flagfall.refuse(code text, detail text) TO flagfall_geo;
GRANT ALL ON FUNCTION flagfall.refuse(code text, detail text) TO flagfall_trip;
GRANT ALL ON FUNCTION flagfall.refuse(code text, detail text) TO flagfall_market;
REVOKE ALL ON FUNCTION flagfall.renamed(id text, person text, alias text) FROM PUBLIC;
GRANT ALL ON FUNCTION flagfall.renamed(id text, person text, alias text) TO flagfall_geo;
GRANT ALL ON FUNCTION flagfall.renamed(id text, person text, alias text) TO flagfall_trip;
GRANT ALL ON FUNCTION flagfall.renamed(id text, person text, alias text) TO flagfall_market;
REVOKE ALL ON FUNCTION flagfall.rfc3339(timestamp with time zone) FROM PUBLIC;
GRANT ALL ON FUNCTION flagfall.rfc3339(timestamp with time zone) TO flagfall_geo;
GRANT ALL ON FUNCTION flagfall.rfc3339(timestamp with time zone) TO flagfall_trip;
GRANT ALL ON FUNCTION flagfall.rfc3339(timestamp with time zone) TO flagfall_market;
REVOKE ALL ON FUNCTION flagfall.schema_version(jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION flagfall.schema_version(jsonb) TO flagfall_geo;
GRANT ALL ON FUNCTION flagfall.schema_version(jsonb) TO flagfall_trip;
GRANT ALL ON FUNCTION flagfall.schema_version(jsonb) TO flagfall_dispatch;
GRANT ALL ON FUNCTION flagfall.schema_version(jsonb) TO flagfall_market;
REVOKE ALL ON FUNCTION flagfall.seconds(jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION flagfall.seconds(jsonb) TO flagfall_geo;
GRANT ALL ON FUNCTION flagfall.seconds(jsonb) TO flagfall_trip;
GRANT ALL ON FUNCTION flagfall.seconds(jsonb) TO flagfall_market;
REVOKE ALL ON FUNCTION flagfall.suspended_people(known jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION flagfall.suspended_people(known jsonb) TO flagfall_geo;
GRANT ALL ON FUNCTION flagfall.suspended_people(known jsonb) TO flagfall_trip;
GRANT ALL ON FUNCTION flagfall.suspended_people(known jsonb) TO flagfall_dispatch;
GRANT ALL ON FUNCTION flagfall.suspended_people(known jsonb) TO flagfall_market;
REVOKE ALL ON FUNCTION geo.city_delete(city jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION geo.city_delete(city jsonb) TO flagfall_geo;
REVOKE ALL ON FUNCTION geo.city_next_change(known jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION geo.city_next_change(known jsonb) TO flagfall_geo;
REVOKE ALL ON FUNCTION geo.city_put(city jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION geo.city_put(city jsonb) TO flagfall_geo;
REVOKE ALL ON FUNCTION geo.city_timezone(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION geo.city_timezone(command jsonb) TO flagfall_geo;
REVOKE ALL ON FUNCTION geo.key_lookup(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION geo.key_lookup(command jsonb) TO flagfall_geo;
REVOKE ALL ON FUNCTION geo.key_store(command jsonb, result flagfall.result) FROM PUBLIC;
GRANT ALL ON FUNCTION geo.key_store(command jsonb, result flagfall.result) TO flagfall_geo;
REVOKE ALL ON FUNCTION geo.keys_erase(person text, roles text[]) FROM PUBLIC;
GRANT ALL ON FUNCTION geo.keys_erase(person text, roles text[]) TO flagfall_geo;
REVOKE ALL ON FUNCTION geo.keys_forget() FROM PUBLIC;
GRANT ALL ON FUNCTION geo.keys_forget() TO flagfall_geo;
REVOKE ALL ON FUNCTION geo.person_erase(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION geo.person_erase(command jsonb) TO flagfall_geo;
REVOKE ALL ON FUNCTION geo.person_export(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION geo.person_export(command jsonb) TO flagfall_geo;
REVOKE ALL ON FUNCTION geo.queues_change(changes jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION geo.queues_change(changes jsonb) TO flagfall_geo;
REVOKE ALL ON FUNCTION geo.queues_read(known jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION geo.queues_read(known jsonb) TO flagfall_geo;
REVOKE ALL ON FUNCTION geo.tracker_create(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION geo.tracker_create(command jsonb) TO flagfall_geo;
REVOKE ALL ON FUNCTION geo.tracker_delete(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION geo.tracker_delete(command jsonb) TO flagfall_geo;
GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE geo.trackers TO flagfall_geo;
REVOKE ALL ON FUNCTION geo.tracker_json(tracker geo.trackers) FROM PUBLIC;
GRANT ALL ON FUNCTION geo.tracker_json(tracker geo.trackers) TO flagfall_geo;
REVOKE ALL ON FUNCTION geo.tracker_list(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION geo.tracker_list(command jsonb) TO flagfall_geo;
REVOKE ALL ON FUNCTION geo.trackers_read(known jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION geo.trackers_read(known jsonb) TO flagfall_geo;
REVOKE ALL ON FUNCTION geo.trail_fixes(fixes bytea) FROM PUBLIC;
GRANT ALL ON FUNCTION geo.trail_fixes(fixes bytea) TO flagfall_geo;
REVOKE ALL ON FUNCTION geo.trail_read(span jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION geo.trail_read(span jsonb) TO flagfall_geo;
REVOKE ALL ON FUNCTION geo.trails_append(parts jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION geo.trails_append(parts jsonb) TO flagfall_geo;
REVOKE ALL ON FUNCTION geo.trails_rotate(retention jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION geo.trails_rotate(retention jsonb) TO flagfall_geo;
REVOKE ALL ON FUNCTION geo.unpacked(bytes bytea, start integer, size integer) FROM PUBLIC;
GRANT ALL ON FUNCTION geo.unpacked(bytes bytea, start integer, size integer) TO flagfall_geo;
REVOKE ALL ON FUNCTION geo.zone_delete(zone jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION geo.zone_delete(zone jsonb) TO flagfall_geo;
REVOKE ALL ON FUNCTION geo.zone_next_change(known jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION geo.zone_next_change(known jsonb) TO flagfall_geo;
REVOKE ALL ON FUNCTION geo.zone_put(zone jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION geo.zone_put(zone jsonb) TO flagfall_geo;
REVOKE ALL ON FUNCTION geo.zones_changed(city text) FROM PUBLIC;
GRANT ALL ON FUNCTION geo.zones_changed(city text) TO flagfall_geo;
REVOKE ALL ON FUNCTION market.auction_announce() FROM PUBLIC;
GRANT ALL ON FUNCTION market.auction_announce() TO flagfall_market;
REVOKE ALL ON FUNCTION market.auction_award(lot uuid) FROM PUBLIC;
GRANT ALL ON FUNCTION market.auction_award(lot uuid) TO flagfall_market;
REVOKE ALL ON FUNCTION market.auction_cancel(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION market.auction_cancel(command jsonb) TO flagfall_market;
REVOKE ALL ON FUNCTION market.auction_create(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION market.auction_create(command jsonb) TO flagfall_market;
REVOKE ALL ON FUNCTION market.auction_edit(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION market.auction_edit(command jsonb) TO flagfall_market;
REVOKE ALL ON FUNCTION market.auction_get(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION market.auction_get(command jsonb) TO flagfall_market;
GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE market.auctions TO flagfall_market;
REVOKE ALL ON FUNCTION market.auction_is_of(auction market.auctions, caller jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION market.auction_is_of(auction market.auctions, caller jsonb) TO flagfall_market;
REVOKE ALL ON FUNCTION market.auction_is_over(auction market.auctions) FROM PUBLIC;
GRANT ALL ON FUNCTION market.auction_is_over(auction market.auctions) TO flagfall_market;
REVOKE ALL ON FUNCTION market.auction_json(auction market.auctions) FROM PUBLIC;
GRANT ALL ON FUNCTION market.auction_json(auction market.auctions) TO flagfall_market;
REVOKE ALL ON FUNCTION market.auction_json_for(auction market.auctions, caller jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION market.auction_json_for(auction market.auctions, caller jsonb) TO flagfall_market;
REVOKE ALL ON FUNCTION market.auction_list(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION market.auction_list(command jsonb) TO flagfall_market;
REVOKE ALL ON FUNCTION market.auction_news(auction market.auctions, bidders jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION market.auction_news(auction market.auctions, bidders jsonb) TO flagfall_market;
REVOKE ALL ON FUNCTION market.auction_save(given market.auctions) FROM PUBLIC;
GRANT ALL ON FUNCTION market.auction_save(given market.auctions) TO flagfall_market;
REVOKE ALL ON FUNCTION market.auction_watch(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION market.auction_watch(command jsonb) TO flagfall_market;
REVOKE ALL ON FUNCTION market.auctions_fire(jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION market.auctions_fire(jsonb) TO flagfall_market;
REVOKE ALL ON FUNCTION market.auctions_news(known jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION market.auctions_news(known jsonb) TO flagfall_market;
REVOKE ALL ON FUNCTION market.batch_answer(batch jsonb, outcomes text[], bodies text[], made text[], notes jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION market.batch_answer(batch jsonb, outcomes text[], bodies text[], made text[], notes jsonb) TO flagfall_market;
REVOKE ALL ON FUNCTION market.batch_replays(batch jsonb, OUT outcomes text[], OUT bodies text[]) FROM PUBLIC;
GRANT ALL ON FUNCTION market.batch_replays(batch jsonb, OUT outcomes text[], OUT bodies text[]) TO flagfall_market;
GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE market.bids TO flagfall_market;
REVOKE ALL ON FUNCTION market.bid_json(bid market.bids) FROM PUBLIC;
GRANT ALL ON FUNCTION market.bid_json(bid market.bids) TO flagfall_market;
REVOKE ALL ON FUNCTION market.bid_list(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION market.bid_list(command jsonb) TO flagfall_market;
REVOKE ALL ON FUNCTION market.bids_place(batch jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION market.bids_place(batch jsonb) TO flagfall_market;
REVOKE ALL ON FUNCTION market.census(jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION market.census(jsonb) TO flagfall_market;
REVOKE ALL ON FUNCTION market.check_in(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION market.check_in(command jsonb) TO flagfall_market;
REVOKE ALL ON FUNCTION market.erasure_begin(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION market.erasure_begin(command jsonb) TO flagfall_market;
REVOKE ALL ON FUNCTION market.erasure_finish(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION market.erasure_finish(command jsonb) TO flagfall_market;
REVOKE ALL ON FUNCTION market.erasure_obstacle(person text) FROM PUBLIC;
GRANT ALL ON FUNCTION market.erasure_obstacle(person text) TO flagfall_market;
REVOKE ALL ON FUNCTION market.holds_lapse(jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION market.holds_lapse(jsonb) TO flagfall_market;
GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE market.orders TO flagfall_market;
REVOKE ALL ON FUNCTION market.item_lock(o market.orders) FROM PUBLIC;
GRANT ALL ON FUNCTION market.item_lock(o market.orders) TO flagfall_market;
REVOKE ALL ON FUNCTION market.key_lookup(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION market.key_lookup(command jsonb) TO flagfall_market;
REVOKE ALL ON FUNCTION market.key_store(command jsonb, result flagfall.result) FROM PUBLIC;
GRANT ALL ON FUNCTION market.key_store(command jsonb, result flagfall.result) TO flagfall_market;
REVOKE ALL ON FUNCTION market.keys_erase(person text, roles text[]) FROM PUBLIC;
GRANT ALL ON FUNCTION market.keys_erase(person text, roles text[]) TO flagfall_market;
REVOKE ALL ON FUNCTION market.keys_forget() FROM PUBLIC;
GRANT ALL ON FUNCTION market.keys_forget() TO flagfall_market;
REVOKE ALL ON FUNCTION market.ledger_admit_pseudonym() FROM PUBLIC;
GRANT ALL ON FUNCTION market.ledger_admit_pseudonym() TO flagfall_market;
REVOKE ALL ON FUNCTION market.ledger_list(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION market.ledger_list(command jsonb) TO flagfall_market;
REVOKE ALL ON FUNCTION market.ledger_refuse() FROM PUBLIC;
GRANT ALL ON FUNCTION market.ledger_refuse() TO flagfall_market;
REVOKE ALL ON FUNCTION market.minimum_bid(auction market.auctions) FROM PUBLIC;
GRANT ALL ON FUNCTION market.minimum_bid(auction market.auctions) TO flagfall_market;
REVOKE ALL ON FUNCTION market.new_code() FROM PUBLIC;
GRANT ALL ON FUNCTION market.new_code() TO flagfall_market;
REVOKE ALL ON FUNCTION market.order_cancel(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION market.order_cancel(command jsonb) TO flagfall_market;
REVOKE ALL ON FUNCTION market.order_find(order_id text, caller jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION market.order_find(order_id text, caller jsonb) TO flagfall_market;
REVOKE ALL ON FUNCTION market.order_get(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION market.order_get(command jsonb) TO flagfall_market;
REVOKE ALL ON FUNCTION market.order_json(o market.orders) FROM PUBLIC;
GRANT ALL ON FUNCTION market.order_json(o market.orders) TO flagfall_market;
REVOKE ALL ON FUNCTION market.order_list(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION market.order_list(command jsonb) TO flagfall_market;
REVOKE ALL ON FUNCTION market.orders_announce() FROM PUBLIC;
GRANT ALL ON FUNCTION market.orders_announce() TO flagfall_market;
REVOKE ALL ON FUNCTION market.orders_end(sample market.orders, ids uuid[], new_status text) FROM PUBLIC;
GRANT ALL ON FUNCTION market.orders_end(sample market.orders, ids uuid[], new_status text) TO flagfall_market;
GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE market.sales TO flagfall_market;
REVOKE ALL ON FUNCTION market.orders_insert(sale market.sales, outcomes text[], bodies text[], buyers text[], kinds text[], quantities integer[]) FROM PUBLIC;
GRANT ALL ON FUNCTION market.orders_insert(sale market.sales, outcomes text[], bodies text[], buyers text[], kinds text[], quantities integer[]) TO flagfall_market;
REVOKE ALL ON FUNCTION market.orders_place(batch jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION market.orders_place(batch jsonb) TO flagfall_market;
REVOKE ALL ON FUNCTION market.outbox_claim(jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION market.outbox_claim(jsonb) TO flagfall_market;
REVOKE ALL ON FUNCTION market.outbox_clear(claim jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION market.outbox_clear(claim jsonb) TO flagfall_market;
REVOKE ALL ON FUNCTION market.passes_issue(ids uuid[]) FROM PUBLIC;
GRANT ALL ON FUNCTION market.passes_issue(ids uuid[]) TO flagfall_market;
REVOKE ALL ON FUNCTION market.passes_json(o market.orders) FROM PUBLIC;
GRANT ALL ON FUNCTION market.passes_json(o market.orders) TO flagfall_market;
GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE market.payments TO flagfall_market;
REVOKE ALL ON FUNCTION market.payment_account(payment market.payments, status text) FROM PUBLIC;
GRANT ALL ON FUNCTION market.payment_account(payment market.payments, status text) TO flagfall_market;
REVOKE ALL ON FUNCTION market.payment_announce() FROM PUBLIC;
GRANT ALL ON FUNCTION market.payment_announce() TO flagfall_market;
REVOKE ALL ON FUNCTION market.payment_apply(payment market.payments, actor text) FROM PUBLIC;
GRANT ALL ON FUNCTION market.payment_apply(payment market.payments, actor text) TO flagfall_market;
REVOKE ALL ON FUNCTION market.payment_begin(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION market.payment_begin(command jsonb) TO flagfall_market;
REVOKE ALL ON FUNCTION market.payment_confirm(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION market.payment_confirm(command jsonb) TO flagfall_market;
REVOKE ALL ON FUNCTION market.payment_find(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION market.payment_find(command jsonb) TO flagfall_market;
REVOKE ALL ON FUNCTION market.payment_get(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION market.payment_get(command jsonb) TO flagfall_market;
REVOKE ALL ON FUNCTION market.payment_inquire(jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION market.payment_inquire(jsonb) TO flagfall_market;
REVOKE ALL ON FUNCTION market.payment_json(payment market.payments) FROM PUBLIC;
GRANT ALL ON FUNCTION market.payment_json(payment market.payments) TO flagfall_market;
REVOKE ALL ON FUNCTION market.payment_link(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION market.payment_link(command jsonb) TO flagfall_market;
REVOKE ALL ON FUNCTION market.payment_list(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION market.payment_list(command jsonb) TO flagfall_market;
REVOKE ALL ON FUNCTION market.payment_lock(payment market.payments) FROM PUBLIC;
GRANT ALL ON FUNCTION market.payment_lock(payment market.payments) TO flagfall_market;
REVOKE ALL ON FUNCTION market.payment_move(payment market.payments, new_status text, why text, actor text) FROM PUBLIC;
GRANT ALL ON FUNCTION market.payment_move(payment market.payments, new_status text, why text, actor text) TO flagfall_market;
REVOKE ALL ON FUNCTION market.payment_obstacle(payment market.payments) FROM PUBLIC;
GRANT ALL ON FUNCTION market.payment_obstacle(payment market.payments) TO flagfall_market;
REVOKE ALL ON FUNCTION market.payment_refund(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION market.payment_refund(command jsonb) TO flagfall_market;
REVOKE ALL ON FUNCTION market.payment_settle(notice jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION market.payment_settle(notice jsonb) TO flagfall_market;
REVOKE ALL ON FUNCTION market.person_export(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION market.person_export(command jsonb) TO flagfall_market;
REVOKE ALL ON FUNCTION market.queue_decide(sale market.sales) FROM PUBLIC;
GRANT ALL ON FUNCTION market.queue_decide(sale market.sales) TO flagfall_market;
REVOKE ALL ON FUNCTION market.queue_drain(last jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION market.queue_drain(last jsonb) TO flagfall_market;
REVOKE ALL ON FUNCTION market.sale_changed(sale_id uuid) FROM PUBLIC;
GRANT ALL ON FUNCTION market.sale_changed(sale_id uuid) TO flagfall_market;
REVOKE ALL ON FUNCTION market.sale_create(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION market.sale_create(command jsonb) TO flagfall_market;
REVOKE ALL ON FUNCTION market.sale_edit(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION market.sale_edit(command jsonb) TO flagfall_market;
REVOKE ALL ON FUNCTION market.sale_get(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION market.sale_get(command jsonb) TO flagfall_market;
REVOKE ALL ON FUNCTION market.sale_json(sale market.sales) FROM PUBLIC;
GRANT ALL ON FUNCTION market.sale_json(sale market.sales) TO flagfall_market;
REVOKE ALL ON FUNCTION market.sale_list(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION market.sale_list(command jsonb) TO flagfall_market;
REVOKE ALL ON FUNCTION market.stock_allot(sale market.sales, outcomes text[], buyers text[], kinds text[], quantities integer[]) FROM PUBLIC;
GRANT ALL ON FUNCTION market.stock_allot(sale market.sales, outcomes text[], buyers text[], kinds text[], quantities integer[]) TO flagfall_market;
REVOKE ALL ON FUNCTION market.ticket_types_put(sale uuid, kinds jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION market.ticket_types_put(sale uuid, kinds jsonb) TO flagfall_market;
REVOKE ALL ON FUNCTION trips.alarm_announce() FROM PUBLIC;
GRANT ALL ON FUNCTION trips.alarm_announce() TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.alarm_close(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.alarm_close(command jsonb) TO flagfall_trip;
GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE trips.alarms TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.alarm_json(alarm trips.alarms) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.alarm_json(alarm trips.alarms) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.alarm_list(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.alarm_list(command jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.alarm_raise(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.alarm_raise(command jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.amount_due(trip trips.trips) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.amount_due(trip trips.trips) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.audit_erase(person text, alias text) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.audit_erase(person text, alias text) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.audit_list(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.audit_list(command jsonb) TO flagfall_trip;
GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE trips.offers TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.bid_json(offer trips.offers, trip trips.trips) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.bid_json(offer trips.offers, trip trips.trips) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.bid_list(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.bid_list(command jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.bids_open(trip trips.trips) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.bids_open(trip trips.trips) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.booking_can_start(booking uuid) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.booking_can_start(booking uuid) TO flagfall_trip;
GRANT SELECT ON TABLE trips.rules TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.cancellation_is_charged(trip trips.trips, rule trips.rules) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.cancellation_is_charged(trip trips.trips, rule trips.rules) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.census(jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.census(jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.city_activity(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.city_activity(command jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.code_try(trip trips.trips, given text) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.code_try(trip trips.trips, given text) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.deadlines_fire(jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.deadlines_fire(jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.deliveries_claim(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.deliveries_claim(command jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.deliveries_settle(results jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.deliveries_settle(results jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.demand_read(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.demand_read(command jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.driver_get(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.driver_get(command jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.driver_has_room(driver text, for_exclusive boolean) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.driver_has_room(driver text, for_exclusive boolean) TO flagfall_trip;
GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE trips.drivers TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.driver_json(driver trips.drivers) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.driver_json(driver trips.drivers) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.driver_list(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.driver_list(command jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.driver_lock(driver_id text, is_real boolean) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.driver_lock(driver_id text, is_real boolean) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.driver_put(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.driver_put(command jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.driver_refusal(driver trips.drivers, trip trips.trips, offer trips.offers) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.driver_refusal(driver trips.drivers, trip trips.trips, offer trips.offers) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.driver_states(ids text[], state_version bigint) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.driver_states(ids text[], state_version bigint) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.driver_work(driver text) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.driver_work(driver text) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.epoch_note(answer jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.epoch_note(answer jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.erasure_obstacle(person text) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.erasure_obstacle(person text) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.erasure_plan(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.erasure_plan(command jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.failure_list(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.failure_list(command jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.fare_lines(trip trips.trips) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.fare_lines(trip trips.trips) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.has_driver(status text) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.has_driver(status text) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.is_open(status text) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.is_open(status text) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.is_suspended(person text) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.is_suspended(person text) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.is_under_way(status text) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.is_under_way(status text) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.key_lookup(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.key_lookup(command jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.key_replay(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.key_replay(command jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.key_store(command jsonb, result flagfall.result) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.key_store(command jsonb, result flagfall.result) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.keys_erase(person text, roles text[]) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.keys_erase(person text, roles text[]) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.keys_forget() FROM PUBLIC;
GRANT ALL ON FUNCTION trips.keys_forget() TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.line_kinds() FROM PUBLIC;
GRANT ALL ON FUNCTION trips.line_kinds() TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.merchant_orders(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.merchant_orders(command jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.no_step(result flagfall.result) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.no_step(result flagfall.result) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.offer_bid(trip trips.trips, command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.offer_bid(trip trips.trips, command jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.offer_create(trip trips.trips, candidate jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.offer_create(trip trips.trips, candidate jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.offer_decline(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.offer_decline(command jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.offer_find(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.offer_find(command jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.offers_close(trip uuid, driver text, accepted uuid, why text) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.offers_close(trip uuid, driver text, accepted uuid, why text) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.offers_create(round jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.offers_create(round jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.offers_lock(trip uuid, driver text) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.offers_lock(trip uuid, driver text) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.offers_pending(trip uuid, driver text) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.offers_pending(trip uuid, driver text) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.outbox_claim(jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.outbox_claim(jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.outbox_clear(claim jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.outbox_clear(claim jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.period_csv(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.period_csv(command jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.period_refusal(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.period_refusal(command jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.period_trips(command jsonb, most integer) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.period_trips(command jsonb, most integer) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.person_erase(person text, alias text) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.person_erase(person text, alias text) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.person_export(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.person_export(command jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.plans_read(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.plans_read(command jsonb) TO flagfall_trip;
GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE trips.ratings TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.rating_json(rating trips.ratings) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.rating_json(rating trips.ratings) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.rating_list(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.rating_list(command jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.rating_put(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.rating_put(command jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.reputation(name text, person text, rated_as text, exact boolean) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.reputation(name text, person text, rated_as text, exact boolean) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.reputation_get(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.reputation_get(command jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.round_read(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.round_read(command jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.silence_claim(jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.silence_claim(jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.silence_judge(look jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.silence_judge(look jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.silence_next_look(heard_at timestamp with time zone, dispatch jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.silence_next_look(heard_at timestamp with time zone, dispatch jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.sink_delete(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.sink_delete(command jsonb) TO flagfall_trip;
GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE trips.sinks TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.sink_json(sink trips.sinks) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.sink_json(sink trips.sinks) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.sink_list(jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.sink_list(jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.sink_redeliver(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.sink_redeliver(command jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.sink_waiting_since(sink uuid) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.sink_waiting_since(sink uuid) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.sinks_tend(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.sinks_tend(command jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.statement_get(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.statement_get(command jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.step_note(trip trips.trips, action text, actor text, driver text) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.step_note(trip trips.trips, action text, actor text, driver text) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.step_refusal(trip trips.trips, rule trips.rules, command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.step_refusal(trip trips.trips, rule trips.rules, command jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.steps_write(moved trips.trips[], events trips.events[]) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.steps_write(moved trips.trips[], events trips.events[]) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.stops_fit(stops jsonb, driver trips.drivers) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.stops_fit(stops jsonb, driver trips.drivers) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.stops_follow(driver text, trip trips.trips, offer trips.offers) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.stops_follow(driver text, trip trips.trips, offer trips.offers) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.stops_loaded(stops jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.stops_loaded(stops jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.stops_with(stops jsonb, trip trips.trips, pickup_index integer, dropoff_index integer) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.stops_with(stops jsonb, trip trips.trips, pickup_index integer, dropoff_index integer) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.stops_without(stops jsonb, trip uuid, aboard boolean) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.stops_without(stops jsonb, trip uuid, aboard boolean) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.suspension_delete(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.suspension_delete(command jsonb) TO flagfall_trip;
GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE trips.suspensions TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.suspension_json(suspension trips.suspensions) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.suspension_json(suspension trips.suspensions) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.suspension_list(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.suspension_list(command jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.suspension_put(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.suspension_put(command jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.timer_apply(due uuid, due_status text) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.timer_apply(due uuid, due_status text) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.trail_span(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.trail_span(command jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.trip_apply(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.trip_apply(command jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.trip_bill(trip trips.trips, rule trips.rules, offer trips.offers, command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.trip_bill(trip trips.trips, rule trips.rules, offer trips.offers, command jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.trip_create(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.trip_create(command jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.trip_csv(trip trips.trips, timezone text) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.trip_csv(trip trips.trips, timezone text) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.trip_current(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.trip_current(command jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.trip_deadline(trip trips.trips) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.trip_deadline(trip trips.trips) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.trip_decide(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.trip_decide(command jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.trip_due(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.trip_due(command jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.trip_events(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.trip_events(command jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.trip_excluded(trip uuid) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.trip_excluded(trip uuid) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.trip_exported(trip trips.trips, person text) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.trip_exported(trip trips.trips, person text) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.trip_extras(trip trips.trips, caller jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.trip_extras(trip trips.trips, caller jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.trip_get(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.trip_get(command jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.trip_is_for(trip trips.trips, caller jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.trip_is_for(trip trips.trips, caller jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.trip_is_stuck(trip trips.trips) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.trip_is_stuck(trip trips.trips) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.trip_json(trip trips.trips, caller jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.trip_json(trip trips.trips, caller jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.trip_json_rated(trip trips.trips, caller jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.trip_json_rated(trip trips.trips, caller jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.trip_lines(trip trips.trips) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.trip_lines(trip trips.trips) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.trip_list(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.trip_list(command jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.trip_moved(trip trips.trips, rule trips.rules, taker trips.drivers, offer trips.offers, command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.trip_moved(trip trips.trips, rule trips.rules, taker trips.drivers, offer trips.offers, command jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.trip_of_booking(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.trip_of_booking(command jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.trip_priced(trip trips.trips) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.trip_priced(trip trips.trips) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.trip_promise(trip trips.trips, status text, offer trips.offers, command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.trip_promise(trip trips.trips, status text, offer trips.offers, command jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.trip_receipt(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.trip_receipt(command jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.trip_versions(ids jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.trip_versions(ids jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.trip_wait_end(trip trips.trips, rule trips.rules) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.trip_wait_end(trip trips.trips, rule trips.rules) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.trips_announce() FROM PUBLIC;
GRANT ALL ON FUNCTION trips.trips_announce() TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.trips_apply(batch jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.trips_apply(batch jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.trips_erase(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.trips_erase(command jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.trips_of(person text, below uuid, most integer) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.trips_of(person text, below uuid, most integer) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.vehicle_of(driver trips.drivers) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.vehicle_of(driver trips.drivers) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.voucher_refusal(trip trips.trips) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.voucher_refusal(trip trips.trips) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.vouchers_put(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.vouchers_put(command jsonb) TO flagfall_trip;
REVOKE ALL ON FUNCTION trips.webhook_create(command jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION trips.webhook_create(command jsonb) TO flagfall_trip;
GRANT SELECT ON TABLE flagfall.functions TO flagfall_geo;
GRANT SELECT ON TABLE flagfall.functions TO flagfall_trip;
GRANT SELECT ON TABLE flagfall.functions TO flagfall_dispatch;
GRANT SELECT ON TABLE flagfall.functions TO flagfall_market;
GRANT SELECT ON TABLE flagfall.migrations TO flagfall_geo;
GRANT SELECT ON TABLE flagfall.migrations TO flagfall_trip;
GRANT SELECT ON TABLE flagfall.migrations TO flagfall_dispatch;
GRANT SELECT ON TABLE flagfall.migrations TO flagfall_market;
GRANT ALL ON SEQUENCE geo.revisions TO flagfall_geo;
GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE geo.cities TO flagfall_geo;
GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE geo.idempotency_keys TO flagfall_geo;
GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE geo.queue_entries TO flagfall_geo;
GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE geo.trails TO flagfall_geo;
GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE geo.zones TO flagfall_geo;
GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE market.erasures TO flagfall_market;
GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE market.idempotency_keys TO flagfall_market;
GRANT SELECT,INSERT ON TABLE market.ledger TO flagfall_market;
GRANT UPDATE(actor_id) ON TABLE market.ledger TO flagfall_market;
GRANT ALL ON SEQUENCE market.ledger_id_seq TO flagfall_market;
GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE market.outbox TO flagfall_market;
GRANT ALL ON SEQUENCE market.outbox_id_seq TO flagfall_market;
GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE market.passes TO flagfall_market;
GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE market.ticket_types TO flagfall_market;
GRANT ALL ON SEQUENCE market.ticket_types_place_seq TO flagfall_market;
GRANT SELECT ON TABLE trips.audit TO flagfall_trip;
GRANT ALL ON SEQUENCE trips.audit_id_seq TO flagfall_trip;
GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE trips.deliveries TO flagfall_trip;
GRANT ALL ON SEQUENCE trips.deliveries_id_seq TO flagfall_trip;
GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE trips.geo_watch TO flagfall_trip;
GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE trips.idempotency_keys TO flagfall_trip;
GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE trips.leases TO flagfall_trip;
GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE trips.outbox TO flagfall_trip;
GRANT ALL ON SEQUENCE trips.outbox_id_seq TO flagfall_trip;
GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE trips.recent_pickups TO flagfall_trip;
GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE trips.reputations TO flagfall_trip;
GRANT ALL ON SEQUENCE trips.state_versions TO flagfall_trip;
GRANT ALL ON SEQUENCE trips.suspensions_serial_seq TO flagfall_trip;
GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE trips.vouchers TO flagfall_trip;
