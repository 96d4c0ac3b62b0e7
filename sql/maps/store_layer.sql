-- Stores one layer of the map that store_map.sql has just recorded.
INSERT INTO map.layers SELECT city, $2, version, decode($3, 'base64') FROM map.maps WHERE city = $1
ON CONFLICT (city, name) DO UPDATE SET (revision, bytes) = (excluded.revision, excluded.bytes)
