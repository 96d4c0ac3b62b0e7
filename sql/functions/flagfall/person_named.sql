-- Whom a command's field names, if the caller may ask about them: anybody for an operator, and otherwise
-- only the caller, who may say `me`.
CREATE OR REPLACE FUNCTION flagfall.person_named(command jsonb, field text) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN command #>> '{caller,role}' = 'operator' THEN command ->> field
                WHEN command ->> field IN ('me', command #>> '{caller,id}') THEN command #>> '{caller,id}' END
$$;
