-- Every history is a path through the rules, with one driver at a time
SELECT format('trip %s, version %s: %s to %s by %s', trip_id, version, coalesce(from_status, 'nothing'), status, actor)
FROM (SELECT *, lag(status) OVER path AS from_status, lag(driver_id) OVER path AS from_driver,
             row_number() OVER path AS step
      FROM trips.events WINDOW path AS (PARTITION BY trip_id ORDER BY version)) AS event
WHERE version <> step
   OR (trips.has_driver(from_status) AND driver_id IS DISTINCT FROM from_driver)
   OR CASE WHEN step = 1 THEN status NOT IN ('ordered', 'scheduled', 'searching') ELSE (action, actor, from_status, status) NOT IN (
          SELECT action, actor, from_status, to_status FROM trips.rules) END
