-- For flagfall erasures repeat: notes that an entry of the record has been carried out.
INSERT INTO market.erasures_done VALUES ($1) ON CONFLICT DO NOTHING
