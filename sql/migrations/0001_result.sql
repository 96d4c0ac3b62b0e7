-- What every function that a daemon calls returns.
CREATE TYPE flagfall.result AS (
    outcome text,  -- ok, created, or a code from common/api/problem.h
    body    jsonb, -- for the client; a refusal may have a detail
    notes   jsonb  -- for the daemon alone
);
