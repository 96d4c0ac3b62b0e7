-- For psql. Makes the role that $ROLE names, with $PASSWORD and no rights; grants.sql gives those.
\getenv role ROLE
\getenv password PASSWORD
SELECT format('CREATE ROLE %I', :'role') WHERE to_regrole(:'role') IS NULL \gexec
ALTER ROLE :"role" LOGIN PASSWORD :'password';
