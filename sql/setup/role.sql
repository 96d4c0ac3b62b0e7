-- For psql. Makes the role that $ROLE names, with the password of $VERIFIER and no rights; grants.sql gives those.
\getenv role ROLE
\getenv verifier VERIFIER
SELECT format('CREATE ROLE %I', :'role') WHERE to_regrole(:'role') IS NULL \gexec
ALTER ROLE :"role" LOGIN PASSWORD :'verifier';
