-- Records that the migration of this name has been applied.
INSERT INTO flagfall.migrations VALUES ($1)
