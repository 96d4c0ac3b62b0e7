"""Export and erasure, and a look at everything that is stored."""
import subprocess


def exported(person, part):
    items, query = [], {}
    while True:
        page = person.get("/v1/people/me/export", part=part, limit=1, **query).expect(200)
        items += page["items"]
        if not page["next"]:
            return items
        query = {"after": page["next"]}


def erase(stack, person, **options):
    return stack.operator.post(f"/v1/people/{person.id}/erase", options or None)


def age(stack, trip):
    """Moves an ended trip five minutes into the past."""
    stack.sql("""UPDATE trips.trips SET created_at = created_at - interval '5 min',
                     status_since = status_since - interval '5 min' WHERE id = %s;
                 UPDATE trips.events SET at = at - interval '5 min' WHERE trip_id = %s;
                 UPDATE trips.offers SET created_at = created_at - interval '5 min',
                     expires_at = expires_at - interval '5 min' WHERE trip_id = %s""",
              *[trip["id"]] * 3)


def area_contents(redis, key):
    """Records, ids and work, as they would be saved."""
    redis.config_set("rdbcompression", "no")
    return redis.dump(key)


def all_stored(stack):
    dump = subprocess.run(["pg_dump", "--data-only", stack.env["FLAGFALL_DATABASE_URL"]],
                          capture_output=True, text=True, check=True).stdout
    redis = stack.redis()
    readers = {b"string": redis.get, b"hash": redis.hgetall, b"set": redis.smembers, b"none": str,
               b"ffbuckets": lambda key: area_contents(redis, key)}
    return dump + str([(key, readers[redis.type(key)](key)) for key in redis.scan_iter()])
