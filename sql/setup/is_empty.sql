-- Whether Flagfall has yet to put anything in this database.
SELECT to_regnamespace('flagfall') IS NULL;
