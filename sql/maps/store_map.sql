-- Records a new version of a city's map, and returns it. `flagfall map import` stores the layers in the same
-- transaction. A first map learns from the rides of the week before it.
WITH stored AS (
    INSERT INTO map.maps VALUES ($1, nextval('map.revisions'), now(), $2, $3, $4)
    ON CONFLICT (city) DO UPDATE SET (version, imported_at, street_km, city_box, box) =
        (nextval('map.revisions'), excluded.imported_at, excluded.street_km, excluded.city_box, excluded.box)
    RETURNING city, version
), begun AS (
    INSERT INTO map.learning (city, settled_until, seen_until)
    SELECT city, now() - interval '7 days', now() - interval '7 days' FROM stored
    ON CONFLICT DO NOTHING
)
SELECT version FROM stored
