-- Records the digest of the functions that are now in place, which each daemon compares with its own as it starts.
INSERT INTO flagfall.functions VALUES (true, $1) ON CONFLICT (only_row) DO UPDATE SET digest = $1
