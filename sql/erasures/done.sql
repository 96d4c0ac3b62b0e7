-- For flagfall erasures repeat: the entries of the record that this database has carried out.
SELECT id FROM market.erasures_done
