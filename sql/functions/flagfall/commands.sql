-- Working with a command, which is a request's checked input together with its `caller` and any `idempotency` key.

-- Returns the person whom a command's field names, if the caller may ask about them. An operator may ask about
-- anybody. Others may ask only about themselves, and may say `me`.
CREATE OR REPLACE FUNCTION flagfall.person_named(command jsonb, field text) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN command #>> '{caller,role}' = 'operator' THEN command ->> field
                WHEN command ->> field IN ('me', command #>> '{caller,id}') THEN command #>> '{caller,id}' END
$$;

-- Returns the name under which the caller's idempotency keys are stored.
CREATE OR REPLACE FUNCTION flagfall.key_owner(command jsonb) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT (command #>> '{caller,role}') || ' ' || (command #>> '{caller,id}')
$$;

-- Returns how soon the same request under a new idempotency key is taken for a second tap of the same button.
CREATE OR REPLACE FUNCTION flagfall.double_tap_window() RETURNS interval LANGUAGE sql IMMUTABLE AS $$
    SELECT interval '2 s'
$$;

-- Lets this transaction commit without waiting for the disk. It is for bookkeeping that a crash may undo at no cost.
CREATE OR REPLACE FUNCTION flagfall.commit_lazily() RETURNS text LANGUAGE sql AS $$
    SELECT set_config('synchronous_commit', 'off', true)
$$;
