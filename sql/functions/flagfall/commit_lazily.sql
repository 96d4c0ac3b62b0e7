-- For bookkeeping that a crash may undo at no cost: this transaction will not wait for the disk.
CREATE OR REPLACE FUNCTION flagfall.commit_lazily() RETURNS text LANGUAGE sql AS $$
    SELECT set_config('synchronous_commit', 'off', true)
$$;
