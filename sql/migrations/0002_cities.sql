-- geo-svc's tables.
CREATE SCHEMA geo;

CREATE SEQUENCE geo.revisions;

CREATE TABLE geo.cities (
    id       text COLLATE "C" PRIMARY KEY,
    revision bigint NOT NULL,
    settings jsonb NOT NULL,
    shape    bytea NOT NULL -- the repaired boundary, as S2 encodes a polygon
);
