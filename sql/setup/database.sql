-- For psql. Makes the database, which only Flagfall's roles may enter.

-- An administrator who is no superuser, as on a managed server, can give a database only to a role
-- that they belong to.
SELECT 'GRANT flagfall_owner TO CURRENT_USER' WHERE current_setting('is_superuser') = 'off' \gexec

SELECT $$CREATE DATABASE flagfall OWNER flagfall_owner TEMPLATE template0 ENCODING 'UTF8' LOCALE 'C'$$
WHERE NOT EXISTS (SELECT FROM pg_database WHERE datname = 'flagfall') \gexec

REVOKE ALL ON DATABASE flagfall FROM PUBLIC;
\getenv roles DAEMON_ROLES
GRANT CONNECT ON DATABASE flagfall TO :roles;
