-- map-svc's tables: each city's street map, and what has been learned of its speeds.
CREATE SCHEMA map;

CREATE SEQUENCE map.revisions;

CREATE TABLE map.maps (
    city        text COLLATE "C" PRIMARY KEY REFERENCES geo.cities ON DELETE CASCADE,
    version     bigint NOT NULL,
    imported_at timestamptz NOT NULL,
    street_km   integer NOT NULL,
    city_box    integer[] NOT NULL,
    box         integer[] NOT NULL
);
COMMENT ON TABLE map.maps IS 'The cities that have a map.';
COMMENT ON COLUMN map.maps.version IS 'The revision of the layers that its import stored.';
COMMENT ON COLUMN map.maps.city_box IS 'South, west, north and east of the city, in millionths of a degree.';
COMMENT ON COLUMN map.maps.box IS 'The same with the margin, which is what the file was cut to.';

CREATE TABLE map.layers (
    city     text COLLATE "C" REFERENCES map.maps ON DELETE CASCADE,
    name     text COLLATE "C",
    revision bigint NOT NULL,
    bytes    bytea NOT NULL,
    PRIMARY KEY (city, name)
);
-- A slice of an uncompressed value can be read without the rest.
ALTER TABLE map.layers ALTER bytes SET STORAGE EXTERNAL;
COMMENT ON TABLE map.layers IS 'A map''s streets, addresses, drawing and speeds, in the formats of roads/layers.';

CREATE TABLE map.learning (
    city          text COLLATE "C" PRIMARY KEY REFERENCES map.maps ON DELETE CASCADE,
    revision      bigint NOT NULL DEFAULT nextval('map.revisions'),
    settled_until timestamptz NOT NULL,
    seen_until    timestamptz NOT NULL,
    settled_trips bigint NOT NULL DEFAULT 0,
    recent_trips  bigint NOT NULL DEFAULT 0,
    due_at        timestamptz NOT NULL DEFAULT now()
);
COMMENT ON TABLE map.learning IS 'How far each city''s speeds have got through its completed rides. No ride is kept here.';
COMMENT ON COLUMN map.learning.settled_until IS 'Rides that ended by then are in the layer settled_speeds, and are not read again.';
COMMENT ON COLUMN map.learning.seen_until IS 'Rides that ended by then are in the layer speeds.';
COMMENT ON COLUMN map.learning.due_at IS 'When to look for more rides.';
