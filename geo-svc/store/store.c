/* Spells keys, and reads a home. */
#include "store/store.h"

#include "api/domain/city.h"
#include "core/drivers/packing.h"

#define HOME_KEY_START "geo:home:{"

static void redis_key(struct redis_call *call, const char *start, const char *tag, const char *end,
                      const char *part)
{
    char key[32 + CITY_ID_MAX + PERSON_ID_MAX];
    redis_bytes(call, key, stpcpy(stpcpy(stpcpy(stpcpy(key, start), tag), end), part) - key);
}

void redis_area_key(struct redis_call *call, const char *area, const char *part)
{
    redis_key(call, "geo:{", area, "}:", part);
}

void redis_home_key(struct redis_call *call, const char *driver)
{
    redis_key(call, HOME_KEY_START, driver, "}", "");
}

void redis_trip_end_key(struct redis_call *call, const char *driver)
{
    redis_key(call, "geo:ended:{", driver, "}", "");
}

void redis_spare_trip_end_key(struct redis_call *call, const char *area, const char *driver)
{
    redis_key(call, "geo:spare-ended:{", area, "}:", driver);
}

void redis_shard_key(struct redis_call *call, const char *name, const char *shard)
{
    redis_key(call, "geo:", name, shard, "");
}

const char *home_key_driver(const char *key, struct arena *arena)
{
    const char *start = key + strlen(HOME_KEY_START);
    return arena_printf(arena, "%.*s", (int)MIN(strlen(start) - 1, PERSON_ID_MAX), start);
}

uint64_t home_connection(const char *driver)
{
    char key[32 + PERSON_ID_MAX];
    stpcpy(stpcpy(stpcpy(key, HOME_KEY_START), driver), "}");
    return redis_connection_of(key);
}

void redis_area_script(struct redis_call *call, const char *script, const char *area)
{
    redis_script(call, script, 4);
    redis_area_key(call, area, "drivers");
    redis_area_key(call, area, "work");
    redis_area_key(call, area, "cursor");
    /* While a slot is on the move, a cluster puts off any script that names a key which is not
     * there. So none runs with its buckets split between two nodes. */
    redis_area_key(call, area, "never");
}

void redis_settle(struct redis_call *call, const char *area, const char *driver, const char *state,
                  const char *work)
{
    redis_area_script(call, "geo/settle.lua", area);
    redis_text(call, driver);
    redis_bytes(call, state, STATE_SIZE);
    redis_text(call, work);
}

/* It follows the byte of flags. */
static int64_t state_version(const char *state)
{
    const char *version = state + 1;
    return integer_take(&version, TIME_SIZE);
}

/* The area's length in one byte, the area, the state, and the work. */
struct home home_read(redis_value value, struct arena *arena)
{
    size_t length = value_length(value);
    size_t area_length = length ? (unsigned char)value_text(value)[0] : 0;
    if (area_length > CITY_ID_MAX || length < 1 + area_length + STATE_SIZE)
        return (struct home){ "", NULL, "" };

    const char *bytes = memcpy(arena_alloc(arena, length + 1), value_text(value), length);
    const char *state = bytes + 1 + area_length;
    return (struct home){ arena_printf(arena, "%.*s", (int)area_length, bytes + 1), state,
                          state + STATE_SIZE, state_version(state) };
}
