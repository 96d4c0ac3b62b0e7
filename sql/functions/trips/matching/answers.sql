-- Each driver's record of answers to exclusive offers, from which dispatch-svc judges how likely they are to accept
-- the next one, and how soon.

-- Adds an offer that has just been accepted, declined or has run out to its driver's record. This never waits for
-- another answer: a driver has one exclusive offer at a time, and the caller holds its lock.
CREATE OR REPLACE FUNCTION trips.answer_record(offer trips.offers, is_accepted boolean) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO trips.answer_records AS old
    SELECT offer.driver_id, 1, is_accepted::integer,
           greatest(0, date_part('epoch', least(now(), offer.expires_at) - offer.created_at)), now()
    WHERE offer.exclusive
    ON CONFLICT (driver_id) DO UPDATE SET (offers, accepted, answer_s, answered_at) = (
        SELECT excluded.offers + kept * trips.faded(old.offers, old.answered_at),
               excluded.accepted + kept * trips.faded(old.accepted, old.answered_at),
               excluded.answer_s + kept * trips.faded(old.answer_s, old.answered_at), now()
        FROM CAST(0.95 AS float8) AS kept);
END
$$;

-- Returns a sum halved for each day since a moment, so that a bad record does not last for ever. The cap and the
-- rounding keep it from underflowing, which PostgreSQL treats as an error.
CREATE OR REPLACE FUNCTION trips.faded(total float8, since timestamptz) RETURNS float8 LANGUAGE sql STABLE AS $$
    SELECT round(total * 0.5::float8 ^ least(100, date_part('epoch', now() - since) / 86400) * 10000) / 10000
$$;

-- Returns a record as {offers, accepted, answer_s}, as it stands now.
CREATE OR REPLACE FUNCTION trips.answers_json(answers trips.answer_records) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT jsonb_build_object('offers', trips.faded(answers.offers, answers.answered_at),
                              'accepted', trips.faded(answers.accepted, answers.answered_at),
                              'answer_s', trips.faded(answers.answer_s, answers.answered_at))
$$;
