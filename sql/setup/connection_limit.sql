-- How many connections this server allows to ordinary roles.
SELECT current_setting('max_connections')::integer - current_setting('superuser_reserved_connections')::integer;
