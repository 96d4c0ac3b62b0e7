-- market-svc's tables. Locks are taken in one order: idempotency key, sale or auction, order, payment.
-- Orders and bids have no foreign keys, whose checks would cost as much as the inserts.
CREATE SCHEMA market;

CREATE TABLE market.sales (
    id              uuid PRIMARY KEY,
    version         bigint NOT NULL, -- rises with every change to what buyers are shown
    title           text NOT NULL,
    currency        text NOT NULL,
    per_buyer_limit integer NOT NULL,
    hold_s          integer NOT NULL,
    opens_at        timestamptz NOT NULL,
    closes_at       timestamptz
) WITH (fillfactor = 20);

CREATE TABLE market.ticket_types (
    sale_id        uuid NOT NULL REFERENCES market.sales,
    id             text COLLATE "C" NOT NULL,
    place          bigint GENERATED ALWAYS AS IDENTITY,
    name           text NOT NULL,
    price          bigint NOT NULL,
    stock          integer NOT NULL,
    taken          integer NOT NULL DEFAULT 0, -- by orders that are held or paid
    voucher_amount bigint NOT NULL, -- 0 for a booking
    voucher_days   integer NOT NULL,
    PRIMARY KEY (sale_id, id),
    CONSTRAINT never_oversold CHECK (taken BETWEEN 0 AND stock)
) WITH (fillfactor = 20);

CREATE TABLE market.auctions (
    id            uuid PRIMARY KEY,
    version       bigint NOT NULL,
    status        text NOT NULL CHECK (status IN ('scheduled', 'open', 'closed', 'canceled')),
    merchant_id   text COLLATE "C", -- who listed it, unless an operator did
    title         text NOT NULL,
    currency      text NOT NULL,
    opening_price bigint NOT NULL,
    increment     bigint NOT NULL,
    reserve       bigint NOT NULL,
    extend_s      integer NOT NULL,
    hold_s        integer NOT NULL,
    opens_at      timestamptz NOT NULL,
    closes_at     timestamptz NOT NULL,
    bid_count     integer NOT NULL,
    price         bigint NOT NULL, -- the highest bid; once closed, the winner's
    leader_id     text COLLATE "C",
    winner_id     text COLLATE "C"
) WITH (fillfactor = 20);
CREATE INDEX auctions_by_status ON market.auctions (status, id);
CREATE INDEX auctions_by_deadline ON market.auctions ((CASE status WHEN 'open' THEN closes_at ELSE opens_at END))
WHERE status IN ('scheduled', 'open');
CREATE INDEX auctions_by_merchant ON market.auctions (merchant_id, id) WHERE merchant_id IS NOT NULL;

CREATE TABLE market.bids (
    auction_id uuid NOT NULL,
    number     integer NOT NULL, -- from 1, in the order taken
    amount     bigint NOT NULL,
    at         timestamptz NOT NULL,
    bidder_id  text COLLATE "C" NOT NULL,
    PRIMARY KEY (auction_id, number)
);
CREATE INDEX bids_by_bidder ON market.bids (bidder_id, auction_id, number);

CREATE TABLE market.orders (
    id             uuid PRIMARY KEY,
    sale_id        uuid,
    auction_id     uuid,
    created_at     timestamptz NOT NULL,
    deadline_at    timestamptz, -- when a hold lapses, or a refusal is forgotten
    amount         bigint NOT NULL,
    voucher_amount bigint NOT NULL, -- these two as the ticket type had them on ordering
    voucher_days   integer NOT NULL,
    quantity       integer NOT NULL,
    version        integer NOT NULL,
    status         text COLLATE "C" NOT NULL, -- queued, refused, held, paid, canceled or expired
    buyer_id       text COLLATE "C" NOT NULL,
    ticket_type    text COLLATE "C",
    currency       text NOT NULL,
    reason         text -- of a refusal: a problem's code
);
CREATE INDEX orders_by_buyer ON market.orders (buyer_id, sale_id, status);
CREATE INDEX orders_by_sale ON market.orders (sale_id, id);
CREATE INDEX orders_by_deadline ON market.orders (deadline_at) WHERE deadline_at IS NOT NULL;
CREATE INDEX queued_orders ON market.orders (sale_id, id) WHERE status = 'queued';
CREATE UNIQUE INDEX orders_by_auction ON market.orders (auction_id, buyer_id) WHERE auction_id IS NOT NULL;
CREATE UNIQUE INDEX one_winner ON market.orders (auction_id) WHERE auction_id IS NOT NULL AND status IN ('held', 'paid');

-- What a paid order gives: one booking, or a voucher for each of its quantity.
CREATE TABLE market.passes (
    code          text COLLATE "C" PRIMARY KEY,
    order_id      uuid NOT NULL REFERENCES market.orders,
    expires_at    timestamptz, -- of a voucher
    checked_in_at timestamptz, -- of a booking
    checked_in_by text
);
CREATE INDEX passes_by_order ON market.passes (order_id);

-- Vouchers whose state trip-svc has yet to hear.
CREATE TABLE market.outbox (
    id            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    code          text COLLATE "C" NOT NULL,
    created_at    timestamptz NOT NULL DEFAULT now(),
    claimed_until timestamptz NOT NULL DEFAULT '-infinity'
);

-- An attempt to pay, and then the money, if it comes. Unclaimed money bought nothing, and is owed back.
CREATE TABLE market.payments (
    id         uuid PRIMARY KEY,
    version    integer NOT NULL,
    status     text NOT NULL CHECK (status IN ('pending', 'failed', 'paid', 'unclaimed', 'refunded')),
    reason     text, -- why it is unclaimed
    subject_id uuid NOT NULL,
    subject    text NOT NULL CHECK (subject IN ('order', 'trip')),
    payer_id   text COLLATE "C" NOT NULL,
    driver_id  text COLLATE "C", -- who may take cash for the trip
    provider   text NOT NULL,
    amount     bigint NOT NULL CHECK (amount > 0),
    currency   text NOT NULL,
    url        text,
    reference  text, -- the provider's, for the money
    created_at timestamptz NOT NULL,
    expires_at timestamptz NOT NULL, -- of the provider's page
    inquire_at timestamptz -- when to ask VNPay, which has not said how it ended
);
CREATE UNIQUE INDEX paid_once ON market.payments (subject_id) WHERE status = 'paid';
CREATE INDEX payments_by_subject ON market.payments (subject_id, id);
CREATE INDEX payments_by_inquiry ON market.payments (inquire_at) WHERE inquire_at IS NOT NULL;
CREATE INDEX payments_by_payer ON market.payments (payer_id, id);
CREATE INDEX payments_by_status ON market.payments (status, id);

-- Accounts are the providers, `orders`, `trips` and `unclaimed`.
CREATE TABLE market.ledger (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at           timestamptz NOT NULL,
    payment_id   uuid NOT NULL REFERENCES market.payments,
    from_account text NOT NULL,
    to_account   text NOT NULL,
    amount       bigint NOT NULL CHECK (amount > 0),
    currency     text NOT NULL,
    actor_id     text -- NULL for a provider's callback
);
CREATE INDEX ledger_by_payment ON market.ledger (payment_id);

CREATE FUNCTION market.ledger_refuse() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE 'the ledger is append-only';
END
$$;
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON market.ledger
EXECUTE FUNCTION market.ledger_refuse();

-- A body stays as text here, which is how a batch has it.
CREATE TABLE market.idempotency_keys (LIKE trips.idempotency_keys INCLUDING ALL);
ALTER TABLE market.idempotency_keys ALTER body TYPE text;

-- trip-svc's side of vouchers. A trip that is canceled or expires frees its own.
CREATE TABLE trips.vouchers (
    code       text COLLATE "C" PRIMARY KEY,
    rider_id   text COLLATE "C" NOT NULL,
    amount     bigint NOT NULL,
    currency   text NOT NULL,
    expires_at timestamptz NOT NULL,
    is_void    boolean NOT NULL
);
ALTER TABLE trips.trips ADD voucher text COLLATE "C";
CREATE UNIQUE INDEX one_ride_per_voucher ON trips.trips (voucher)
WHERE voucher IS NOT NULL AND status NOT IN ('canceled', 'expired');

DROP FUNCTION IF EXISTS trips.key_owner;
