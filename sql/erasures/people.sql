-- For flagfall erasures repeat: the id of everybody whom the database knows.
SELECT unnest(ARRAY[rider_id, driver_id, merchant_id]) FROM trips.trips
UNION SELECT id FROM trips.drivers
UNION SELECT actor_id FROM trips.events
UNION SELECT unnest(ARRAY[person_id, closed_by]) FROM trips.alarms
UNION SELECT unnest(ARRAY[person_id, suspended_by]) FROM trips.suspensions
UNION SELECT unnest(ARRAY[person_id, operator_id]) FROM trips.audit
UNION SELECT driver_id FROM geo.trails
UNION SELECT driver_id FROM geo.trackers
UNION SELECT driver_id FROM geo.queue_entries
UNION SELECT buyer_id FROM market.orders
UNION SELECT bidder_id FROM market.bids
UNION SELECT unnest(ARRAY[merchant_id, listed_by]) FROM market.auctions
UNION SELECT checked_in_by FROM market.passes
UNION SELECT person_id FROM market.erasures
