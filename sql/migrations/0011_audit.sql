-- What operators have asked for. Every daemon adds to it, through flagfall.audit_begin() alone.
CREATE TABLE trips.audit (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at          timestamptz NOT NULL DEFAULT now(),
    operator_id text COLLATE "C" NOT NULL,
    method      text NOT NULL,
    path        text NOT NULL,
    body        jsonb,
    request_id  text NOT NULL,
    status      integer, -- NULL until there is a reply, and for good if the daemon died first
    code        text
);
CREATE INDEX audit_by_operator ON trips.audit (operator_id, id);
