-- An amount in its currency's major unit, with the decimals that ISO 4217 gives that.
CREATE OR REPLACE FUNCTION flagfall.as_decimal(amount bigint, currency text) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT (amount * CASE
        WHEN currency IN ('BIF', 'CLP', 'DJF', 'GNF', 'ISK', 'JPY', 'KMF', 'KRW', 'PYG', 'RWF', 'UGX', 'UYI', 'VND',
                          'VUV', 'XAF', 'XOF', 'XPF') THEN 1
        WHEN currency IN ('BHD', 'IQD', 'JOD', 'KWD', 'LYD', 'OMR', 'TND') THEN 0.001
        WHEN currency IN ('CLF', 'UYW') THEN 0.0001
        ELSE 0.01 END)::text
$$;
