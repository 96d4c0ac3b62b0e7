-- Every kind of line that trips.statement_lines gives, in the order of a CSV file's columns.
CREATE OR REPLACE FUNCTION trips.statement_kinds() RETURNS text[] LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN trips.line_kinds() || '{voucher_credit, refund, write_off}'::text[];
END
$$;
