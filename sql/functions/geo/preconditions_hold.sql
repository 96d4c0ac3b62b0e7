-- Whether a command's `if_match` and `if_none_match` allow a change to something that has this revision, or
-- NULL if it does not exist. Each is a list of entity tags, which are revisions, or "*" for any.
CREATE OR REPLACE FUNCTION geo.preconditions_hold(command jsonb, revision bigint)
RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT coalesce(command -> 'if_match' ?| tags, true) AND NOT coalesce(command -> 'if_none_match' ?| tags, false)
    FROM (SELECT CASE WHEN revision IS NULL THEN '{}' ELSE ARRAY['*', revision::text] END) AS present (tags)
$$;
