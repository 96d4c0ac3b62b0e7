-- What operators have asked for. Every daemon adds to it, through flagfall.audit_begin() alone.
CREATE TABLE trips.audit (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at          timestamptz NOT NULL DEFAULT now(),
    operator_id text COLLATE "C" NOT NULL,
    method      text NOT NULL,
    path        text NOT NULL,
    body        jsonb,
    person_id   text COLLATE "C", -- whom the path or the body names
    request_id  text NOT NULL,
    status      integer, -- NULL until there is a reply, and for good if the daemon died first
    code        text
);
CREATE INDEX audit_by_operator ON trips.audit (operator_id, id);
CREATE INDEX audit_by_person ON trips.audit (person_id) WHERE person_id IS NOT NULL;
