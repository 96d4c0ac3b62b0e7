-- For psql. Prints how many connections the roles that $DAEMON_ROLES lists have to this server.
\getenv roles DAEMON_ROLES
SELECT count(*) FROM pg_stat_activity WHERE usename = ANY (string_to_array(:'roles', ','));
