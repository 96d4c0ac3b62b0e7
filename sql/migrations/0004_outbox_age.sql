-- So that the outbox's lag can be measured.
ALTER TABLE trips.outbox ADD COLUMN created_at timestamptz NOT NULL DEFAULT now();
