-- Applies the settings under which daemons' calls run, and returns whether a pooler such as PgBouncer is in between.
-- $1 is the process id that the connection was told at its start. A pooler makes one up, so it differs from the real one.
-- A pooler may lend the session to another client after any transaction, so behind one the settings last only for this one.
--
-- Plans are cached, and one made while a table was small must still do when it is large, so only index scans are allowed.
-- Unlike a bitmap scan, an index scan also clears the dead entries that a queue leaves behind.
SELECT is_pooled,
       set_config('statement_timeout', '4s', is_pooled),
       set_config('jit', 'off', is_pooled),
       set_config('plan_cache_mode', 'force_generic_plan', is_pooled),
       set_config('enable_seqscan', 'off', is_pooled),
       set_config('enable_bitmapscan', 'off', is_pooled)
FROM CAST(pg_backend_pid() <> $1::integer AS boolean) AS is_pooled
