-- Every change that was acknowledged under a key is in the history
SELECT format('trip %s, version %s, acknowledged to %s', body ->> 'id', body ->> 'version', to_json(caller))
FROM trips.idempotency_keys
WHERE body ? 'version' AND NOT EXISTS (
    SELECT FROM trips.events
    WHERE trip_id = (body ->> 'id')::uuid AND version = (body -> 'version')::integer AND status = body ->> 'status')
