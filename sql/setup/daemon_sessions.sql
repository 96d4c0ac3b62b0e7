-- How many connections Flagfall's daemons have to this server.
SELECT count(*) FROM pg_stat_activity
WHERE usename IN ('flagfall_geo', 'flagfall_trip', 'flagfall_dispatch', 'flagfall_market');
