-- Every function in Flagfall's schemas: its signature, its name, and the transaction that last defined it.
SELECT oid::regprocedure, format('%s.%I', pronamespace::regnamespace, proname), xmin
FROM pg_proc
WHERE pronamespace::regnamespace::text IN (SELECT 'flagfall' UNION SELECT schema FROM (@DAEMONS@) AS daemons (role, schema))
  AND prokind = 'f'
  AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_proc'::regclass AND objid = pg_proc.oid AND deptype = 'e')
ORDER BY oid::regprocedure::text
