-- Each accepted offer is one acceptance in its trip's history
SELECT format('trip %s, driver %s: %s accepted offers, %s acceptances',
              trip_id, to_json(driver_id), sum(offers), sum(events))
FROM (SELECT trip_id, driver_id, 1 AS offers, 0 AS events FROM trips.offers WHERE status = 'accepted'
      UNION ALL SELECT trip_id, driver_id, 0, 1 FROM trips.events WHERE action IN ('accept', 'take')) AS both_sides
GROUP BY trip_id, driver_id HAVING sum(offers) <> sum(events)
