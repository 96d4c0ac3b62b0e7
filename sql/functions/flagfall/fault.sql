-- A refusal that names one wrong field, as a schema's would.
CREATE OR REPLACE FUNCTION flagfall.fault(field text, message text) RETURNS flagfall.result LANGUAGE sql STABLE AS $$
    SELECT flagfall.answer('invalid_input', jsonb_build_object('field', field, 'message', message))
$$;
