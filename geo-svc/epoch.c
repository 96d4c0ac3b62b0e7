/* Each shard has an epoch of its own. */
#include "epoch.h"

#include "keys.h"
#include "routes.h"

/* How often states have been missed, and how often that had been when the epochs were last renewed.
 * The process that this one replaces may have missed some, and died before it could say so. */
static uint64_t spoiled = 1, renewed;
static bool was_whole; /* at the last poll */

struct poll {
    size_t shards;
    uint64_t renewing;
};

void epoch_spoil(void)
{
    spoiled++;
}

static struct next epoch_on_read(struct request *request, const redis_value *values)
{
    const struct poll *poll = request->state;
    g_autoptr(GString) names = g_string_new("");
    bool is_whole = redis_is_whole();
    for (size_t i = 0; i < poll->shards; i++)
        if (values[i])
            g_string_append_printf(names, "%s%s", names->len ? " " : "", value_text(values[i]));
        else
            is_whole = false;
    was_whole = is_whole;
    if (is_whole)
        renewed = MAX(renewed, poll->renewing);
    return reply_json(request, 200,
                      json_pack("{s:s, s:b}", "epoch", names->str, "whole", is_whole));
}

/* Sending everything again is of no use until the shard that missed something is back. */
struct next epoch_post(struct request *request, const void *input)
{
    g_autoptr(GPtrArray) tags = redis_shard_tags();
    struct poll *poll = request->state = ARENA_NEW(&request->arena, struct poll, 1);
    bool renews = spoiled > renewed && was_whole && redis_is_whole() && redis_has_shards();
    *poll = (struct poll){ tags->len, renews ? spoiled : 0 };
    struct redis_call *call = redis_partial_call_new(request);
    for (unsigned i = 0; i < tags->len; i++) {
        g_autofree char *key = g_strconcat(EPOCH_KEY, tags->pdata[i], NULL);
        g_autofree char *unused_name = g_uuid_string_random();
        redis_script(call, "geo/epoch.lua", 1);
        redis_text(call, key);
        redis_text(call, unused_name);
        redis_integer(call, poll->renewing > 0);
    }
    return await_redis(call, epoch_on_read);
}
