-- Writes a locked auction under a new version. One that has not ended takes the status that its start gives it.
CREATE OR REPLACE FUNCTION market.auction_save(given market.auctions) RETURNS market.auctions LANGUAGE plpgsql AS $$
BEGIN
    IF given.status IN ('scheduled', 'open') THEN
        given.status := CASE WHEN clock_timestamp() < given.opens_at THEN 'scheduled' ELSE 'open' END;
    END IF;
    UPDATE market.auctions
    SET (version, status, title, extend_s, opens_at, closes_at, bid_count, price, leader_id, winner_id)
      = (version + 1, given.status, given.title, given.extend_s, given.opens_at, given.closes_at, given.bid_count,
         given.price, given.leader_id, given.winner_id)
    WHERE id = given.id RETURNING * INTO STRICT given;
    RETURN given;
END
$$;
