-- Until a database had ended trips, this index looked like the cheapest way to find one driver's. That plan was then
-- kept while they piled up, and read them all. Now only a query that names a city can use it.
DROP INDEX trips.ended_trips_by_city;
CREATE INDEX ended_trips_by_city ON trips.trips (city, status_since, id) WHERE NOT trips.is_open(status) AND city IS NOT NULL;
COMMENT ON INDEX trips.ended_trips_by_city IS 'No city is NULL. That test keeps queries that name no city off this index.';
