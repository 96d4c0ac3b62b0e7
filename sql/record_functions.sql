-- Notes which functions are in place.
INSERT INTO flagfall.functions VALUES (true, $1) ON CONFLICT (only_row) DO UPDATE SET digest = $1
