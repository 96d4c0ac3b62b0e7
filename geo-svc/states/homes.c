/* The filter's first bit says that it is complete, and each driver has two of the others. */
#include "states/homes.h"

#include "drivers/epoch.h"
#include "settings.h"

/* A false match costs a new driver's first report a wait. One in ten has it among 200,000. */
enum { FILTER_BITS = 1 << 20, BITS_PER_DRIVER = 2, DAY_S = 24 * 3600 };

/* FNV-1a, with a last step that spreads ids which differ only at their ends. */
static int64_t mention_bit(const char *driver, int which)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (; *driver; driver++)
        hash = (hash ^ (unsigned char)*driver) * UINT64_C(0x100000001b3);
    hash = (hash ^ hash >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    return 1 + (uint32_t)(hash >> 32 * which) % (FILTER_BITS - 1);
}

void redis_mentions(struct redis_call *call)
{
    redis_script(call, "geo/mention.lua", 1);
    redis_text(call, MENTIONED_KEY);
}

void redis_mention(struct redis_call *call, const char *driver)
{
    for (int which = 0; which < BITS_PER_DRIVER; which++)
        redis_integer(call, mention_bit(driver, which));
}

static void redis_read_bit(struct redis_call *call, int64_t bit)
{
    redis_text(call, "GET");
    redis_text(call, "u1");
    redis_integer(call, bit);
}

void redis_read_mention(struct redis_call *call, const char *driver)
{
    redis_command(call, "BITFIELD_RO");
    redis_text(call, MENTIONED_KEY);
    redis_read_bit(call, 0);
    for (int which = 0; which < BITS_PER_DRIVER; which++)
        redis_read_bit(call, mention_bit(driver, which));
}

bool mention_is_absent(redis_value mention)
{
    if (!mention || !value_integer(value_item(mention, 0)) ||
        epoch_believed_from(redis_connection_of(MENTIONED_KEY)) > 0)
        return false;
    for (size_t i = 1; i < value_count(mention); i++)
        if (!value_integer(value_item(mention, i)))
            return true;
    return false;
}

bool home_is_current(const struct home *home, const char *driver, redis_value mention)
{
    return home->version > 0 ? home->version >= epoch_believed_from(home_connection(driver))
                             : mention_is_absent(mention);
}

/* Each driver has a turn at their own time of day. It is too long for one who keeps a record to
 * miss, and one who has lost theirs goes home anyway. */
void home_keep(const char *driver, unsigned driver_hash, int64_t now_ms)
{
    if ((now_ms / 1000 + driver_hash) % DAY_S >= 3 * settings.fresh_s)
        return;
    struct redis_call *call = redis_partial_call_new(request_new());
    redis_command(call, "PEXPIRE");
    redis_home_key(call, driver);
    redis_integer(call, HOME_LIFE_S * INT64_C(1000));
    await_redis(call, redis_done);
}
