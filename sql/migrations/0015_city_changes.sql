-- Each copy of geo-svc asks twice a second for the queues that have changed since it last did.
CREATE INDEX zones_by_queue_version ON geo.zones (queue_version) WHERE queue_version IS NOT NULL;

-- A city's trips outlast it, and their statements still go by its clock.
CREATE TABLE geo.removed_cities (
    id       text COLLATE "C" PRIMARY KEY,
    timezone text NOT NULL
);
