-- Keeps track of each city's lessons, so that a ride is settled into its speeds once, whichever copy learns it.

-- Lists the cities that are ready for more rides, the longest waiting first.
CREATE OR REPLACE FUNCTION map.lessons_due(jsonb) RETURNS flagfall.result LANGUAGE sql STABLE AS $$
    SELECT flagfall.answer('ok', jsonb_build_object('cities', ARRAY(
        SELECT jsonb_build_object('city', city, 'after', settled_until, 'seen_until', seen_until)
        FROM map.learning WHERE due_at <= now() ORDER BY due_at)))
$$;

-- Gives the revision that a lesson starts from, and the layer of settled speeds if there is one. The city's own rides
-- must be due and must follow on from those that are settled. They are then put off, so that no other copy takes them.
CREATE OR REPLACE FUNCTION map.lesson_begin(lesson jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    begun bigint;
BEGIN
    UPDATE map.learning SET due_at = now() + interval '2 minutes'
    WHERE city = lesson ->> 'city'
      AND (NOT lesson ? 'rides' OR (due_at <= now() AND settled_until = (lesson #>> '{rides,after}')::timestamptz))
    RETURNING revision INTO begun;
    IF NOT FOUND THEN
        RETURN flagfall.refuse('wrong_status', 'These rides are not due.');
    END IF;
    RETURN flagfall.answer('ok', jsonb_build_object('revision', begun, 'settled', (
        SELECT jsonb_build_object('revision', revision, 'size', length(bytes))
        FROM map.layers WHERE city = lesson ->> 'city' AND name = 'settled_speeds')));
END
$$;

-- Stores the speeds that a lesson gave, unless another has ended since it began. A file's lesson leaves out the rides
-- that are not settled yet, so those become unseen and are sent again.
CREATE OR REPLACE FUNCTION map.lesson_store(lesson jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    settles boolean := coalesce((lesson #> '{rides,is_full}')::boolean, true);
    until   timestamptz := lesson #>> '{rides,until}';
    used    integer := lesson -> 'used';
    stored  bigint;
BEGIN
    UPDATE map.learning SET
        revision = DEFAULT,
        settled_until = CASE WHEN settles THEN coalesce(until, settled_until) ELSE settled_until END,
        seen_until = coalesce(until, settled_until),
        settled_trips = settled_trips + CASE WHEN settles THEN used ELSE 0 END,
        recent_trips = CASE WHEN settles THEN 0 ELSE used END,
        due_at = now() + flagfall.seconds(lesson -> 'rest_s')
    WHERE city = lesson ->> 'city' AND revision = (lesson -> 'revision')::bigint
    RETURNING revision INTO stored;
    IF NOT FOUND THEN
        RETURN flagfall.refuse('wrong_status', 'The speeds have changed meanwhile.');
    END IF;
    INSERT INTO map.layers
    SELECT lesson ->> 'city', name, stored, decode(lesson ->> 'speeds', 'base64')
    FROM unnest(ARRAY['speeds', 'settled_speeds']) AS name WHERE settles OR name = 'speeds'
    ON CONFLICT (city, name) DO UPDATE SET (revision, bytes) = (excluded.revision, excluded.bytes);
    RETURN flagfall.answer('ok', jsonb_build_object('speeds_revision', stored));
END
$$;
