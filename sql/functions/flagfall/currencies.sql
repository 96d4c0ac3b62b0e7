-- Every amount is stored as an integer in its currency's minor unit. These functions say where the decimal point goes.

-- How many decimals ISO 4217 gives a currency. This is the only copy of that table: web/write_constants.py reads these
-- WHEN and ELSE clauses to make the pages' own.
CREATE OR REPLACE FUNCTION flagfall.currency_decimals(currency text) RETURNS integer LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE
        WHEN currency IN ('BIF', 'CLP', 'DJF', 'GNF', 'ISK', 'JPY', 'KMF', 'KRW', 'PYG', 'RWF', 'UGX', 'UYI', 'VND',
                          'VUV', 'XAF', 'XOF', 'XPF') THEN 0
        WHEN currency IN ('BHD', 'IQD', 'JOD', 'KWD', 'LYD', 'OMR', 'TND') THEN 3
        WHEN currency IN ('CLF', 'UYW') THEN 4
        ELSE 2 END
$$;

-- An amount as text in its currency's major unit, with all the currency's decimals: 1250 in USD is 12.50.
CREATE OR REPLACE FUNCTION flagfall.as_decimal(amount bigint, currency text) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT (amount * ('{1, 0.1, 0.01, 0.001, 0.0001}'::numeric[])[flagfall.currency_decimals(currency) + 1])::text
$$;
