-- Notes that a migration has been applied.
INSERT INTO flagfall.migrations VALUES ($1)
