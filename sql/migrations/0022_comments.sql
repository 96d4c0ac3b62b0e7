-- Describes the schema inside the database, where psql's \d+ shows it and sql/schema.sql takes it from.

COMMENT ON SCHEMA flagfall IS
    'What every daemon shares: the record of migrations, and the few functions that reach across schemas.';

COMMENT ON TYPE flagfall.result IS 'What every function that a daemon calls returns.';
COMMENT ON COLUMN flagfall.result.outcome IS 'ok, created, or a code from common/api/problem.h.';
COMMENT ON COLUMN flagfall.result.body IS 'The reply for the client. A refusal may have a detail.';
COMMENT ON COLUMN flagfall.result.notes IS 'For the daemon alone.';

COMMENT ON TABLE flagfall.migrations IS 'The migrations that have been applied, by name.';

COMMENT ON TABLE flagfall.functions IS 'One row, with the digest of the functions that flagfall migrate last applied.';

COMMENT ON SCHEMA geo IS
    'Owned by geo-svc: cities, zones, queues, trails and trackers. Where drivers are now is in Redis.';

COMMENT ON SEQUENCE geo.revisions IS
    'Numbers every change to a city, a zone or a queue, so that each copy of geo-svc can ask what is new.';

COMMENT ON TABLE geo.cities IS 'The cities that are served.';
COMMENT ON COLUMN geo.cities.settings IS 'Its name, currency, time zone, tariffs and rules of dispatch.';
COMMENT ON COLUMN geo.cities.shape IS 'The repaired boundary, as S2 encodes a polygon.';
COMMENT ON COLUMN geo.cities.zones_revision IS 'Rises when any of its zones changes.';

COMMENT ON TABLE geo.removed_cities IS
    'The time zones of deleted cities. Their trips outlast them, and statements still go by the local clock.';

COMMENT ON TABLE geo.zones IS 'Airports, ranks and other areas of a city that have terms of their own.';
COMMENT ON COLUMN geo.zones.queue_version IS 'Rises when its queue changes. NULL unless it has a queue.';
COMMENT ON COLUMN geo.zones.shape IS 'The boundary, as S2 encodes a polygon.';

COMMENT ON TABLE geo.queue_entries IS 'The drivers who are waiting in a zone''s queue, which goes by joined_at.';

COMMENT ON TABLE geo.trails IS
    'The fixes of drivers who had a trip, unsorted and unfiltered. geo-svc makes a partition for each day, and drops it when its time is up.';
COMMENT ON COLUMN geo.trails.fixes IS 'Several fixes, packed into bytes.';

COMMENT ON TABLE geo.trackers IS
    'Tracker apps on phones, which report for a driver. Deleting a row revokes the tracker.';
COMMENT ON COLUMN geo.trackers.digest IS 'The SHA-256 of the secret in its address.';

COMMENT ON TABLE geo.tracker_alarms IS
    'SOS messages from trackers, until trip-svc collects them. A driver has one row, so that a flood from one phone cannot hold up anybody else''s.';
COMMENT ON COLUMN geo.tracker_alarms.id IS 'The id of the latest press. NULL once trip-svc has it.';
COMMENT ON COLUMN geo.tracker_alarms.place IS '{position, position_at, city}, if a press gave a position.';
COMMENT ON COLUMN geo.tracker_alarms.digests IS
    'Digests of the latest messages, by which one that is sent again is known.';

COMMENT ON TABLE geo.idempotency_keys IS 'geo-svc''s stored replies, as in trips.idempotency_keys.';

COMMENT ON SCHEMA trips IS
    'Owned by trip-svc: trips and all that belongs to them. Locks are taken in one order: idempotency key, trip, driver, offers by id.';

COMMENT ON TYPE trips.fare_line IS 'One part of a fare. Like all money, the amount is in the currency''s minor unit.';
COMMENT ON COLUMN trips.fare_line.name IS 'Only a surcharge has a name.';

COMMENT ON TYPE trips.verdict IS
    'The decision on one command: its answer and, unless that is a refusal or a repeat, the rows to write.';

COMMENT ON SEQUENCE trips.state_versions IS
    'Orders the drivers'' states that are sent to geo-svc, so that an older one never replaces a newer.';

COMMENT ON TABLE trips.rules IS 'Every way in which a trip''s status can change, and who may change it.';
COMMENT ON COLUMN trips.rules.wait IS 'The dispatch setting that says how long from_status must have lasted.';
COMMENT ON COLUMN trips.rules.code_for IS 'The products for which this step needs the trip''s code.';

COMMENT ON TABLE trips.trips IS 'One row for each ride or delivery, as it stands now. Its history is in trips.events.';
COMMENT ON COLUMN trips.trips.version IS 'The number of its latest event.';
COMMENT ON COLUMN trips.trips.vehicle IS 'The driver''s vehicle, as it was on accepting.';
COMMENT ON COLUMN trips.trips.ride IS 'What was booked: the places, the needs and the estimates.';
COMMENT ON COLUMN trips.trips.dispatch IS 'The city''s dispatch settings, as they were on booking.';
COMMENT ON COLUMN trips.trips.deadline_at IS 'When a timer next acts on it, as at the end of its search.';
COMMENT ON COLUMN trips.trips.heard_at IS 'When the driver had last reported, as of the last check for silence.';
COMMENT ON COLUMN trips.trips.ready_at IS 'When a delivery''s food is ready.';
COMMENT ON COLUMN trips.trips.pickup_by IS
    'This and dropoff_by are promises, which no trip that is added later may break.';
COMMENT ON COLUMN trips.trips.code IS 'The code that the rider knows and the driver must give.';
COMMENT ON COLUMN trips.trips.billing IS
    'The terms that the fare goes by, such as the tariff and the surcharges, as they were on booking.';
COMMENT ON COLUMN trips.trips.paused_until IS
    'Matching rounds leave out a search that is not yet due, until this time.';
COMMENT ON COLUMN trips.trips.fare IS
    'What the trip costs if it is completed: its lines and waiting fee, less its discount.';
COMMENT ON COLUMN trips.trips.discount IS 'What its voucher takes off.';
COMMENT ON COLUMN trips.trips.voucher_amount IS 'The most that its voucher can take off.';
COMMENT ON COLUMN trips.trips.fare_lines IS 'The parts of the fare. They are emptied once the receipt has them.';
COMMENT ON INDEX trips.one_ride_per_rider IS
    'A rider has one open ride. Deliveries and scheduled trips differ in the second column, and so may stand beside it.';
COMMENT ON INDEX trips.one_ride_per_driver IS
    'A driver has one unshared ride. Shared trips differ in the second column.';
COMMENT ON INDEX trips.one_ride_per_voucher IS
    'A voucher pays for one trip. A trip that is canceled or expires frees it.';
COMMENT ON INDEX trips.searches_by_age IS
    'The pause is in the index, so that a round passes over paused searches without reading their rows.';
COMMENT ON INDEX trips.trips_by_passenger_name IS
    'Somebody who booked by telephone has no id, so operators find their trips by name or by number.';

COMMENT ON TABLE trips.events IS 'The history of each trip, with a row for each step.';
COMMENT ON COLUMN trips.events.status IS 'The trip''s status after the step.';
COMMENT ON COLUMN trips.events.actor IS 'The role that took the step, or "timer".';
COMMENT ON COLUMN trips.events.driver_id IS 'The driver who took the trip, had it, or gave it up.';
COMMENT ON COLUMN trips.events.match IS 'Why this driver was chosen.';

COMMENT ON TABLE trips.receipts IS
    'A trip has a receipt once it has ended and its fare is known. A receipt never changes.';
COMMENT ON COLUMN trips.receipts.total IS 'The sum of its lines.';
COMMENT ON COLUMN trips.receipts.distance_m IS
    'This and the next four are the meter''s reading, if the fare went by one.';
COMMENT ON COLUMN trips.receipts.filled_m IS 'The part of the distance that the GPS did not cover.';
COMMENT ON COLUMN trips.receipts.dropped_off_at IS 'When the meter stopped, if that was before the trip was closed.';
COMMENT ON COLUMN trips.receipts.booked_m IS 'This and booked_fare are what was booked, if the ride ended early.';
COMMENT ON COLUMN trips.receipts.note IS 'Tells the rider why the fare is what it is.';

COMMENT ON TABLE trips.receipt_lines IS 'The lines of each receipt, which never change.';
COMMENT ON COLUMN trips.receipt_lines.number IS 'Its place on the receipt.';

COMMENT ON TABLE trips.settlements IS
    'trip-svc''s copy of how each trip''s payment ended, as market-svc told it. A trip with no row has not been settled.';
COMMENT ON COLUMN trips.settlements.paid IS 'Whatever else was due has been written off.';
COMMENT ON COLUMN trips.settlements.turn IS 'Rises when another payment takes over.';

COMMENT ON TABLE trips.vouchers IS 'trip-svc''s copy of the vouchers that market-svc has sold.';

COMMENT ON TABLE trips.drivers IS 'A driver has a row from their first offer or setting. Until then the defaults hold.';
COMMENT ON COLUMN trips.drivers.vehicle IS 'NULL for the default car.';
COMMENT ON COLUMN trips.drivers.stops IS 'The stops ahead, in order: {trip_id, kind, lat, lon}.';
COMMENT ON COLUMN trips.drivers.stops_version IS
    'Rises when the stops change, which spoils any offer that was planned around the old ones.';

COMMENT ON TABLE trips.offers IS 'Offers of a trip to a driver.';
COMMENT ON COLUMN trips.offers.refusal IS 'The problem that an answer gets once the offer is no longer pending.';
COMMENT ON COLUMN trips.offers.exclusive IS 'A direct offer, beside which the driver holds no other.';
COMMENT ON COLUMN trips.offers.distance_m IS 'From the driver to the pickup.';
COMMENT ON COLUMN trips.offers.match IS 'Why this driver was chosen.';
COMMENT ON COLUMN trips.offers.stops IS 'For a driver who has stops, the list that accepting would make.';
COMMENT ON COLUMN trips.offers.stops_version IS 'The version of the driver''s stops that this list was made from.';
COMMENT ON COLUMN trips.offers.bid IS 'The driver''s own price. An offer that has one is the rider''s to accept.';

COMMENT ON TABLE trips.outbox IS
    'Drivers whose state geo-svc has yet to hear. A row commits with the change that it stands for.';
COMMENT ON COLUMN trips.outbox.can_wait IS 'Set on rows that only refill an emptied Redis, which go after the others.';
COMMENT ON COLUMN trips.outbox.claimed_until IS 'A copy of trip-svc is sending it until then.';
COMMENT ON COLUMN trips.outbox.ends_turn IS 'The change has used up the driver''s place in any queue.';

COMMENT ON TABLE trips.geo_watch IS 'One row, with what trip-svc knows of geo-svc and its Redis.';
COMMENT ON COLUMN trips.geo_watch.epoch IS
    'Changes when Redis has lost its data, and so needs every driver''s state again.';
COMMENT ON COLUMN trips.geo_watch.listening_since IS
    'Since when geo-svc has taken reports without a break. A driver''s silence counts only from then.';
COMMENT ON COLUMN trips.geo_watch.first_version IS 'No state that was sent before this epoch has so high a version.';
COMMENT ON COLUMN trips.geo_watch.resending_through IS
    'The last row of the outbox that belongs to the refill, until all of those have gone.';

COMMENT ON TABLE trips.leases IS 'Which copy of dispatch-svc matches each city.';

COMMENT ON TABLE trips.recent_pickups IS
    'Recent demand. A rider counts once, so that booking over and over cannot raise prices or draw cars.';

COMMENT ON TABLE trips.ratings IS 'What each party gave the other for a trip.';

COMMENT ON TABLE trips.reputations IS
    'The sums of each person''s ratings. They are kept apart from trips.drivers, whose rows a trip''s steps lock.';
COMMENT ON COLUMN trips.reputations.shown_stars IS
    'The sum as of the last fifth rating, so that nobody can work out a single one.';

COMMENT ON TABLE trips.alarms IS 'SOS alarms. A person has one open alarm for a trip, and further presses add to it.';
COMMENT ON COLUMN trips.alarms.trip_id IS 'NULL for an alarm that was raised outside any trip.';
COMMENT ON COLUMN trips.alarms.needs_placing IS 'geo-svc has yet to give the car''s position, or the city.';
COMMENT ON COLUMN trips.alarms.unannounced_since IS
    'In a flood of presses, the oldest change that no event has told of.';

COMMENT ON TABLE trips.suspensions IS 'The people whom an operator has suspended. Every daemon polls this list.';
COMMENT ON COLUMN trips.suspensions.was_seen IS 'Whether anybody had used the id. NULL if that could not be found out.';
COMMENT ON COLUMN trips.suspensions.was_driving IS 'They had a trip in hand, and so may have a rider aboard.';

COMMENT ON TABLE trips.audit IS
    'What operators have asked for. Every daemon adds to it, but only through functions of the flagfall schema.';
COMMENT ON COLUMN trips.audit.person_id IS 'The person whom the path or the body names.';
COMMENT ON COLUMN trips.audit.status IS 'NULL until there is a reply, and for good if the daemon died first.';

COMMENT ON TABLE trips.sinks IS 'Who wants events: each webhook, and Kafka.';
COMMENT ON COLUMN trips.sinks.events IS 'The first words of the types that it wants. None means all.';
COMMENT ON COLUMN trips.sinks.served_at IS 'For Kafka, when a copy that has its address last ran, to the hour.';

COMMENT ON TABLE trips.deliveries IS
    'The events that a sink has yet to take. A row commits with the change that it tells of.';
COMMENT ON COLUMN trips.deliveries.due_at IS 'The next attempt, or the end of a claim. NULL once it has been given up.';
COMMENT ON COLUMN trips.deliveries.error IS 'Why the last attempt failed.';

COMMENT ON TABLE trips.losses IS
    'Counts of what other systems were never told. They are kept here because a daemon''s own count ends with the daemon.';
COMMENT ON COLUMN trips.losses.source IS 'For fixes, the run of geo-svc that lost them.';

COMMENT ON TABLE trips.idempotency_keys IS
    'The replies to writes that succeeded, so that a retry under the same key gets the same reply.';
COMMENT ON COLUMN trips.idempotency_keys.caller IS 'The caller''s role and id.';
COMMENT ON COLUMN trips.idempotency_keys.fingerprint IS
    'A digest of the request, which shows if the key is used for another.';

COMMENT ON SCHEMA market IS
    'Owned by market-svc: sales, auctions and payments. Locks are taken in one order: idempotency key, sale or auction, order, payment.';

COMMENT ON TABLE market.sales IS 'Flash sales. What they sell is in market.ticket_types.';
COMMENT ON COLUMN market.sales.version IS 'Rises with every change to what buyers are shown.';
COMMENT ON COLUMN market.sales.hold_s IS 'How long an order is held for its payment.';
COMMENT ON COLUMN market.sales.edited_version IS 'The version that the last edit gave it.';

COMMENT ON TABLE market.ticket_types IS 'What a sale offers, each kind with its own price and stock.';
COMMENT ON COLUMN market.ticket_types.place IS 'Its order in the sale''s list.';
COMMENT ON COLUMN market.ticket_types.taken IS 'How many belong to orders that are held or paid.';
COMMENT ON COLUMN market.ticket_types.voucher_amount IS 'What its voucher is worth, or 0 if it is a booking.';

COMMENT ON TABLE market.auctions IS 'Auctions, each of one lot.';
COMMENT ON COLUMN market.auctions.merchant_id IS 'The merchant who listed it, unless an operator did.';
COMMENT ON COLUMN market.auctions.price IS 'The highest bid. Once it has closed, the winner''s.';
COMMENT ON COLUMN market.auctions.edited_version IS 'The version that the last edit gave it.';
COMMENT ON COLUMN market.auctions.listed_by IS 'The operator who listed it.';

COMMENT ON TABLE market.bids IS
    'The bids on each auction. There is no foreign key, since its check would cost as much as the insert.';
COMMENT ON COLUMN market.bids.number IS 'Counts from 1, in the order in which they were taken.';
COMMENT ON COLUMN market.bids.is_void IS 'It led while its bidder was suspended.';

COMMENT ON TABLE market.orders IS
    'Orders in a sale, and the order of an auction''s winner. As for bids, there are no foreign keys.';
COMMENT ON COLUMN market.orders.deadline_at IS 'When a hold lapses, or a refusal is forgotten.';
COMMENT ON COLUMN market.orders.voucher_amount IS 'This and voucher_days are as the ticket type had them on ordering.';
COMMENT ON COLUMN market.orders.status IS 'queued, refused, held, paid, canceled or expired.';
COMMENT ON COLUMN market.orders.reason IS 'For a refusal, the problem''s code.';

COMMENT ON TABLE market.passes IS 'What a paid order gives: one booking, or a voucher for each of its quantity.';
COMMENT ON COLUMN market.passes.expires_at IS 'Only a voucher expires.';
COMMENT ON COLUMN market.passes.checked_in_at IS 'Only a booking is checked in.';

COMMENT ON TABLE market.outbox IS 'The vouchers and the trips'' settlements that trip-svc has yet to hear of.';

COMMENT ON TABLE market.payments IS
    'An attempt to pay, and then the money, if it comes. Unclaimed money bought nothing, and is owed back.';
COMMENT ON COLUMN market.payments.reason IS 'Why the money was unclaimed.';
COMMENT ON COLUMN market.payments.driver_id IS 'The driver who may take cash for the trip.';
COMMENT ON COLUMN market.payments.url IS 'The provider''s page, on which the payer pays.';
COMMENT ON COLUMN market.payments.reference IS 'The provider''s name for the money.';
COMMENT ON COLUMN market.payments.expires_at IS 'When the provider''s page expires.';
COMMENT ON COLUMN market.payments.inquire_at IS 'When to ask a provider that has not said how the attempt ended.';
COMMENT ON COLUMN market.payments.page_id IS 'The provider''s name for its page.';
COMMENT ON COLUMN market.payments.was_asked_at_end IS 'The provider has been asked since the page expired.';

COMMENT ON TABLE market.provider_refunds IS
    'What Stripe says has gone back of a payment. Its events come in any order, so a row may be older than the news of the payment.';
COMMENT ON COLUMN market.provider_refunds.refunded IS 'The sum of the refunds.';
COMMENT ON COLUMN market.provider_refunds.disputed IS 'What a lost dispute took.';

COMMENT ON TABLE market.ledger IS
    'Every movement of money, from one account to another. The accounts are the providers, and such as "orders", "trips" and "unclaimed".';
COMMENT ON COLUMN market.ledger.actor_id IS 'Who recorded it. NULL for a provider''s callback.';

COMMENT ON TABLE market.erasures IS
    'Erasures that have begun, so that a repeat uses the same pseudonym. The last step deletes the row.';

COMMENT ON TABLE market.erasures_done IS
    'The lines of the record of erasures that this database has carried out. After a restore, it lacks the later ones.';

COMMENT ON TABLE market.idempotency_keys IS
    'market-svc''s stored replies, as in trips.idempotency_keys. A body is text here, which is how a batch has it.';

COMMENT ON FUNCTION trips.has_driver IS 'Whether a driver is on a trip with this status.';
COMMENT ON FUNCTION trips.is_open IS 'Whether a trip with this status has yet to end.';
COMMENT ON FUNCTION trips.is_under_way IS 'Whether a trip with this status is being searched for or driven.';
COMMENT ON FUNCTION market.ledger_refuse IS 'Keeps the ledger append-only, even for the database''s owner.';
COMMENT ON FUNCTION market.ledger_admit_pseudonym IS
    'Allows the ledger''s one change: an actor who is being erased becomes their pseudonym.';
