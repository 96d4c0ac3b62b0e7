-- What each applied write has left behind, in the words that its client recorded. It does not
-- look at the idempotency keys, which are among the things on trial.
SELECT concat_ws(' ', 'request', rider_id, ride ->> 'note') FROM trips.trips
UNION ALL SELECT concat_ws(' ', action, trip_id, actor_id) FROM trips.events WHERE version > 1 AND actor <> 'timer'
UNION ALL SELECT concat_ws(' ', 'decline', id) FROM trips.offers WHERE status = 'declined'
UNION ALL SELECT concat_ws(' ', 'counter', id, bid) FROM trips.offers WHERE bid IS NOT NULL
UNION ALL SELECT concat_ws(' ', 'sale', title) FROM market.sales
UNION ALL SELECT concat_ws(' ', 'order', sale_id, buyer_id, quantity) FROM market.orders WHERE sale_id IS NOT NULL
UNION ALL SELECT concat_ws(' ', 'give-up', id) FROM market.orders WHERE status = 'canceled'
UNION ALL SELECT concat_ws(' ', 'payment', subject_id) FROM market.payments
UNION ALL SELECT concat_ws(' ', 'confirm', payment_id, amount) FROM market.ledger
UNION ALL SELECT concat_ws(' ', 'auction', title) FROM market.auctions
UNION ALL SELECT concat_ws(' ', 'bid', auction_id, bidder_id, amount) FROM market.bids
