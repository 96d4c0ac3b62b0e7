/* baseline-unbatched: runs geo-svc's own script on geo-svc's own keys, but with one pipelined call
 * for each report. It shows what batching saves Redis. */
#include <hiredis/hiredis.h>

#include "base/assertion.h"
#include "base/clock.h"
#include "base/embedded.h"
#include "core/drivers/record.h"
#include "core/drivers/script_constants.h"
#include "crowd.h"
#include "redis_settings.h"

enum { PIPELINE_DEPTH = 64 };

extern const struct embedded redis_scripts[];

static redisReply *reply_read(redisContext *redis)
{
    void *reply = NULL;
    ASSERT(redisGetReply(redis, &reply) == REDIS_OK &&
           ((redisReply *)reply)->type != REDIS_REPLY_ERROR);
    return reply;
}

static void report_append(redisContext *redis, const char *script, int64_t driver, int64_t lap)
{
    long long now_ms = clock_wall_ms();
    char fix[FIX_SIZE];
    fix_pack(
        &(struct fix){ now_ms, now_ms, point_as_stored(crowd_position(driver, lap)), NO_HEADING },
        fix);
    redisAppendCommand(
        redis, "EVALSHA %s 2 geo:{bench}:drivers geo:{bench}:work %lld %b " CROWD_ID_PREFIX "%lld",
        script, now_ms, fix, sizeof fix, (long long)driver);
}

int main(int argc, char **argv)
{
    int64_t drivers = 0;
    int64_t first = 0;
    const char *user = NULL;
    const char *password = NULL;
    const struct setting settings[] = {
        SETTING("drivers", drivers, "How many drivers report, once each.", .flag_only = true,
                .min = 1, .max = 1e7),
        SETTING("geo-user", user, "geo-svc's Redis user, whose rights cost Redis time to check."),
        SETTING("geo-password", password, "That user's password."),
        SETTING("first", first, "The first report's number.", .flag_only = true, .max = 1e15),
        { 0 },
    };
    settings_load(&(struct program){ "baseline-unbatched",
                                     "The baseline for Redis's share of a report.",
                                     .tables = { settings, baseline_redis_settings } },
                  argc, argv);

    redisContext *redis = redisConnect("127.0.0.1", (int)redis_port);
    redisAppendCommand(redis, "AUTH %s", redis_password);
    freeReplyObject(reply_read(redis));
    g_autofree char *text =
        script_constants_fill(embedded_find(redis_scripts, "geo/report.lua")->text);
    redisAppendCommand(redis, "SCRIPT LOAD %s", text);
    redisReply *script = reply_read(redis);
    redisAppendCommand(redis, "AUTH %s %s", user, password);
    freeReplyObject(reply_read(redis));

    for (int64_t start = first; start < first + drivers; start += PIPELINE_DEPTH) {
        int64_t end = MIN(start + PIPELINE_DEPTH, first + drivers);
        for (int64_t number = start; number < end; number++)
            report_append(redis, script->str, number % drivers, number / drivers);
        for (int64_t number = start; number < end; number++)
            freeReplyObject(reply_read(redis));
    }
    freeReplyObject(script);
    redisFree(redis);
    return EXIT_SUCCESS;
}
