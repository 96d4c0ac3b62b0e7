-- A rider has at most one ride under way
SELECT format('rider %s has trips %s', to_json(rider_id), array_agg(id))
FROM trips.trips WHERE trips.is_under_way(status) AND product <> 'delivery'
GROUP BY rider_id HAVING count(*) > 1
