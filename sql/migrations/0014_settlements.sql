-- A payment can be written off, or refunded in part. `page_id` is the provider's name for its page.
ALTER TABLE market.payments
    ADD refunded_amount bigint NOT NULL DEFAULT 0,
    ADD page_id text,
    ADD was_asked_at_end boolean NOT NULL DEFAULT false, -- of its provider, once the page's time was up
    DROP CONSTRAINT payments_amount_check,
    ADD CONSTRAINT payments_amount_check CHECK (amount > 0 OR status IN ('pending', 'written_off') AND amount = 0),
    DROP CONSTRAINT payments_status_check,
    ADD CONSTRAINT payments_status_check
        CHECK (status IN ('pending', 'failed', 'paid', 'unclaimed', 'refunded', 'written_off'));
UPDATE market.payments SET refunded_amount = amount WHERE status = 'refunded';

-- Every attempt that a provider has said nothing of is asked about. A Stripe page's address holds its name.
UPDATE market.payments SET inquire_at = coalesce(inquire_at, now()),
    page_id = CASE provider WHEN 'stripe' THEN substring(url FROM 'cs_[A-Za-z0-9_]+') END
WHERE status = 'pending' AND provider <> 'manual';
CREATE INDEX payments_by_reference ON market.payments (reference) WHERE provider = 'stripe';

-- What Stripe says has gone back of some money: by refunds in all, and by a lost dispute. Its events come in any
-- order, so a row may be older than the news of its payment.
CREATE TABLE market.provider_refunds (
    reference text PRIMARY KEY,
    refunded  bigint NOT NULL,
    disputed  bigint NOT NULL
);

-- The outbox now also has the trips whose settlement trip-svc has yet to hear.
ALTER TABLE market.outbox ALTER code DROP NOT NULL, ADD trip_id uuid;

-- trip-svc's copy of how each trip's money ended. A trip with no row here has not been settled.
CREATE TABLE trips.settlements (
    trip_id  uuid PRIMARY KEY,
    paid     bigint NOT NULL, -- whatever else was due has been written off
    refunded bigint NOT NULL,
    turn     integer NOT NULL DEFAULT 0 -- rises when another payment takes over
);
-- A refunded fare could once be paid again, and then the later payment is the one that counts.
INSERT INTO trips.settlements
SELECT DISTINCT ON (subject_id) subject_id, amount, refunded_amount FROM market.payments
WHERE subject = 'trip' AND reason IS NULL AND status IN ('paid', 'refunded') ORDER BY subject_id, refunded_amount;

-- The lines of the record of erasures that this database has carried out. After a restore, it lacks some.
CREATE TABLE market.erasures_done (id uuid PRIMARY KEY);

-- `edited_version` is the version that the last edit gave, and `listed_by` the operator who listed a lot.
ALTER TABLE market.sales ADD edited_version bigint NOT NULL DEFAULT 1;
ALTER TABLE market.auctions ADD edited_version bigint NOT NULL DEFAULT 1, ADD listed_by text COLLATE "C";
CREATE INDEX auctions_by_lister ON market.auctions (listed_by) WHERE listed_by IS NOT NULL;

-- A bid is void if it led while its bidder was suspended.
ALTER TABLE market.bids ADD is_void boolean NOT NULL DEFAULT false;

DROP FUNCTION IF EXISTS trips.vouchers_put, trips.trip_csv, market.erasure_obstacle;
