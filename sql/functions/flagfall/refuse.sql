-- A refusal, with a sentence on its cause.
CREATE OR REPLACE FUNCTION flagfall.refuse(code text, detail text)
RETURNS flagfall.result LANGUAGE sql STABLE AS $$
    SELECT flagfall.answer(code, jsonb_build_object('detail', detail))
$$;
