/* baseline-unbatched: sends geo-svc's own command for geo-svc's own key, but with one pipelined
 * call for each report. It shows what batching saves Redis. */
#include <hiredis/hiredis.h>

#include "base/assertion.h"
#include "base/clock.h"
#include "core/drivers/wire.h"
#include "crowd.h"
#include "redis_settings.h"

enum { PIPELINE_DEPTH = 64 };

static redisReply *reply_read(redisContext *redis)
{
    void *reply = NULL;
    ASSERT(redisGetReply(redis, &reply) == REDIS_OK &&
           ((redisReply *)reply)->type != REDIS_REPLY_ERROR);
    return reply;
}

static void report_append(redisContext *redis, int64_t driver, int64_t lap)
{
    int64_t now_ms = clock_wall_ms();
    struct fix fix = { now_ms, now_ms, point_as_stored(crowd_position(driver, lap)), NO_HEADING };
    g_autofree char *id = g_strdup_printf(CROWD_ID_PREFIX "%" G_GINT64_FORMAT, driver);
    char batch[BATCH_HEAD_SIZE + REPORT_SIZE_MAX];
    size_t size = report_put(batch_head_put(batch, now_ms), &fix, id) - batch;
    redisAppendCommand(redis, "FLAGFALL.REPORT geo:{bench}:buckets %b", batch, size);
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
    redisAppendCommand(redis, "AUTH %s %s", user, password);
    freeReplyObject(reply_read(redis));

    for (int64_t start = first; start < first + drivers; start += PIPELINE_DEPTH) {
        int64_t end = MIN(start + PIPELINE_DEPTH, first + drivers);
        for (int64_t number = start; number < end; number++)
            report_append(redis, number % drivers, number / drivers);
        for (int64_t number = start; number < end; number++)
            freeReplyObject(reply_read(redis));
    }
    redisFree(redis);
    return EXIT_SUCCESS;
}
