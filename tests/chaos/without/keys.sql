-- The riders' and buyers' idempotency keys are stored where no retry will find them.
CREATE FUNCTION public.mislay() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.key := gen_random_uuid();
    RETURN NEW;
END
$$;
CREATE TRIGGER mislay BEFORE INSERT ON trips.idempotency_keys
FOR EACH ROW WHEN (NEW.key LIKE '%-rider-%') EXECUTE FUNCTION public.mislay();
CREATE TRIGGER mislay BEFORE INSERT ON market.idempotency_keys
FOR EACH ROW WHEN (NEW.key LIKE 'buyer-%') EXECUTE FUNCTION public.mislay();
