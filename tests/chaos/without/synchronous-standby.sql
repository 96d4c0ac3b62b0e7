-- A commit does not wait for the standby.
ALTER DATABASE postgres SET synchronous_commit = local;
