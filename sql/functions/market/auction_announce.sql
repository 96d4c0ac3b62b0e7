-- Publishes a change to an auction. A batch of bids is one change.
CREATE OR REPLACE FUNCTION market.auction_announce() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF flagfall.has_sinks() THEN
        PERFORM flagfall.event_publish(
            'auction.' || CASE WHEN NEW.bid_count > OLD.bid_count THEN 'bid'
                               WHEN NEW.status <> OLD.status OR NEW.version = 1 THEN NEW.status ELSE 'updated' END,
            market.auction_json(NEW) || jsonb_build_object(
                'leader_id', NEW.leader_id,
                'outbid_id', CASE WHEN NEW.bid_count > OLD.bid_count THEN nullif(OLD.leader_id, NEW.leader_id) END));
    END IF;
    RETURN NULL;
END
$$;
